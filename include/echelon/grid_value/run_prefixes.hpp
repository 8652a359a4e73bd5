#pragma once

// What precedes each of a thread's runs within its warp.

#include <echelon/collectives.hpp>

namespace echelon::ECHELON_DETAIL {

/// In general each run takes a scan of the warp.
template <class H, class Subtotal, size_t Runs>
class run_prefixes {
 public:
  /// Takes the subtotals of the caller's runs, and gives that of its warp.
  __device__ __forceinline__ Subtotal scan(const H& h, Subtotal (&runs)[Runs], auto& combine) {
    return detail::scan_each_run<warp_level>(h, runs, combine.none(), combine);
  }

  /// Makes them all that precedes each run, with `before` ahead of the warp.
  __device__ __forceinline__ void finish(Subtotal (&runs)[Runs], const Subtotal& before,
                                         auto& combine) const {
#pragma unroll
    for (Subtotal& run : runs) run = combine(before, run);
  }
};

template <class H>
using block_team = decltype(gathering<H, block_level>::team_of(cuda::std::declval<H>()));

/// Numbers pass through shared memory, so that each lane gets neighbouring runs and one scan serves
/// all. They stay there while the block waits, which spares registers.
template <class H, class Subtotal, size_t Runs>
  requires(is_number<Subtotal> && Runs > 2 && block_team<H>::has_whole_warps &&
           block_team<H>::most * Runs * sizeof(Subtotal) <= 8192)
class run_prefixes<H, Subtotal, Runs> {
  struct alignas(divisor_of<Runs * sizeof(Subtotal), 16>) neighbours {
    Subtotal at[Runs];
  };

 public:
  __device__ __forceinline__ Subtotal scan(const H& h, Subtotal (&runs)[Runs], auto& combine) {
    const auto warp = gathering<H, warp_level>::team_of(h);
    void* const all = warp.template scratch<row<words_of<Subtotal>, Runs * threads_per_warp>>().at;
    own_ = static_cast<Subtotal*>(all) + warp.rank();
    __syncwarp();  // a scan of another type may have used it
#pragma unroll
    for (size_t r = 0; r < Runs; ++r) own_[r * threads_per_warp] = runs[r];
    __syncwarp();
    neighbours some = static_cast<neighbours*>(all)[warp.rank()];
    Subtotal sum = combine.none();
#pragma unroll
    for (Subtotal& each : some.at) each = cuda::std::exchange(sum, combine(sum, each));
    const auto lanes = echelon::scan(h, warp_level{}, sum, combine.none(), combine.operation());
#pragma unroll
    for (Subtotal& each : some.at) each = combine(lanes.before, each);
    static_cast<neighbours*>(all)[warp.rank()] = some;
    return lanes.total;
  }

  /// A barrier has passed since `scan`.
  __device__ __forceinline__ void finish(Subtotal (&runs)[Runs], const Subtotal& before,
                                         auto& combine) const {
#pragma unroll
    for (size_t r = 0; r < Runs; ++r) runs[r] = combine(before, own_[r * threads_per_warp]);
  }

 private:
  Subtotal* own_ = nullptr;
};

}  // namespace echelon::ECHELON_DETAIL
