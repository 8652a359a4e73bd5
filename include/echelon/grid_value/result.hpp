#pragma once

// How a later launch or the host reads a grid value.

#include <echelon/grid_value/memory.hpp>
#include <echelon/grid_value/ordering.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// Every reader combines the blocks' totals in one order, and so gets the same bits. Each of 32
/// lanes takes 16 bytes of every 512, and combines those in turn. Then neighbouring lanes pair up.
template <class W, class Op>
struct reading_order {
  using totals = grid_totals<word_count<W>>;
  static constexpr u32 width = 16 / sizeof(W);
  static constexpr u32 each = most_totals / threads_per_warp;

  ECHELON_INLINE static W combine(W left, W right) {
    return cuda::std::conditional_t<is_sum<W, Op>, plus, Op>{}(left, right);
  }

  /// Where a lane's total `k` is.
  ECHELON_INLINE static u32 place(u32 lane, u32 k) {
    return (k / width * threads_per_warp + lane) * width + k % width;
  }

  /// One thread does the work of all lanes, in little code.
  ECHELON_INLINE static W alone(const totals& all, u32 count) {
    W sum{};
    W waiting[5]{};  // for a partner, at each distance
    ECHELON_ROLLED
    for (u32 lane = 0; lane < threads_per_warp; ++lane) {
      sum = detail::neutral<W, Op>();
      ECHELON_ROLLED
      for (u32 k = 0; place(lane, k) < count; ++k)
        sum = combine(sum, detail::value_in<W>(all.at[place(lane, k)]));
      ECHELON_UNROLL
      for (u32 step = 0; step < 5; ++step) {
        const u32 low_bits = lane % (2U << step);
        if (low_bits == (2U << step) - 1) sum = combine(waiting[step], sum);
        if (low_bits == (1U << step) - 1) waiting[step] = sum;
      }
    }
    return sum;
  }

#ifdef __CUDACC__
  /// For a whole warp. Its loads do not wait for the count.
  __device__ __forceinline__ static W in_warp(const totals& all, u32 count) {
    u32 lane = 0;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    cuda::std::array<W, width> got[each / width];
#pragma unroll
    for (u32 k = 0; k < each; k += width) {
      got[k / width] = detail::recast<cuda::std::array<W, width>>(
          detail::read_anyway(all.at + lane * width + place(0, k)));
    }
    W sum = detail::neutral<W, Op>();
#pragma unroll
    for (u32 k = 0; k < each; ++k) {
      sum = combine(sum,
                    place(lane, k) < count ? got[k / width][k % width] : detail::neutral<W, Op>());
    }
#pragma unroll
    for (int distance = 1; distance < int{threads_per_warp}; distance *= 2)
      sum = combine(sum, __shfl_xor_sync(~0U, sum, distance));
    return sum;
  }
#endif
};

/// The value, from totals that hold one.
template <class T, class Op, class W = working<T, Op>>
ECHELON_INLINE T total_in(const grid_totals<word_count<W>>& all) {
  if constexpr (has_identity<T, Op>) {
    if (all.status.count == grid_status::empty_range) return detail::identity<T, Op>();
  }
  if constexpr (reader_combines<W, Op>)
    return cast_to<T>{}(reading_order<W, Op>::alone(all, all.status.count));
  else
    return cast_to<T>{}(detail::value_in<W>(all.at[0]));
}

#ifdef __CUDACC__

[[noreturn]] inline __device__ __noinline__ void stop_reading(
    [[maybe_unused]] const grid_status* status) {
#ifdef __CUDA_ARCH__
  ECHELON_STOP(status == nullptr ? "echelon: a grid_result works only as an argument of launch"
               : status->absent != 0
                   ? "echelon: only some blocks of a launch called a grid_value's add"
               : status->count == grid_status::unwritten
                   ? "echelon: nothing has written the grid_value that this kernel reads"
                   : "echelon: a grid_value's range was empty, and its operation has no identity");
#endif
  __builtin_unreachable();
}

#endif

}  // namespace ECHELON_DETAIL

/// What a kernel takes for the `result()` of a `grid_value<T, Op>`.
template <class T, class Op = plus>
class grid_result {
 public:
  using echelon_link = void;

#ifdef __CUDACC__
  /// The total that an earlier launch left. Any thread may call it, and whole warps do so fastest.
  /// It stops the kernel with a message if there is none.
  template <detail::hierarchy_value H>
  [[nodiscard]] __device__ __forceinline__ T get(const H&) const {
    using W = detail::working<T, Op>;
    if (link_.memory == nullptr) detail::stop_reading(nullptr);
    const auto& all = *detail::in_global<detail::grid_totals<detail::word_count<W>>>(link_.memory);
    const detail::grid_status status = all.status;
    const bool is_usual = status.absent == 0 && status.count - 1 < detail::most_totals;
    if constexpr (detail::reader_combines<W, Op>) {
      if (__builtin_expect(__activemask() == ~0U, 1)) {
        const W sum = detail::reading_order<W, Op>::in_warp(all, status.count);
        if (__builtin_expect(is_usual, 1)) return detail::cast_to<T>{}(sum);
      }
    }
    const bool is_empty = status.absent == 0 && status.count == detail::grid_status::empty_range;
    if (!is_usual && !(is_empty && detail::has_identity<T, Op>)) detail::stop_reading(&all.status);
    return detail::total_in<T, Op>(all);
  }
#endif

 private:
  friend detail::grid_access;

  explicit grid_result(detail::link_source* source)
      : link_{.start = detail::link(source), .use = detail::grid_use::reads} {}

  detail::grid_link link_;
};

}  // namespace echelon
