#pragma once

// How a later launch or the host reads a grid value.

#include <echelon/grid_value/memory.hpp>
#include <echelon/grid_value/ordering.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

// Every reader combines the blocks' totals in one order, and so gets the same bits: lane `l` takes
// every 32nd from `l` on, and then neighbours pair up.

template <class W, class Op>
using reader_operation = cuda::std::conditional_t<is_sum<W, Op>, plus, Op>;

/// One thread does the work of `Lanes` lanes, from `first` on.
template <class W, class Op, u32 Lanes, size_t Words>
ECHELON_INLINE W combine_alone(const grid_totals<Words>& totals, u32 count, u32 first) {
  const reader_operation<W, Op> op;
  W sum = detail::neutral<W, Op>();
  if constexpr (Lanes == 1) {
    ECHELON_ROLLED
    for (u32 at = first; at < count; at += threads_per_warp)
      sum = op(sum, detail::recast<W>(totals.at[at]));
  } else {
    ECHELON_ROLLED
    for (u32 half = first; half < first + Lanes && half < count; half += Lanes / 2)
      sum = op(sum, detail::combine_alone<W, Op, Lanes / 2>(totals, count, half));
  }
  return sum;
}

/// The value, from totals that are complete and not of an empty range.
template <class W, class Op, size_t Words>
ECHELON_INLINE W total_in(const grid_totals<Words>& totals, [[maybe_unused]] u32 count) {
  if constexpr (reader_combines<W, Op>)
    return detail::combine_alone<W, Op, threads_per_warp>(totals, count, 0);
  else
    return detail::recast<W>(totals.at[0]);
}

#ifdef __CUDACC__

/// For a whole warp. The first loads do not wait for the count.
template <class W, class Op, size_t Words>
__device__ __forceinline__ W combine_in_warp(const grid_totals<Words>& totals, u32 count) {
  constexpr u32 batch = most_totals / 2;
  const reader_operation<W, Op> op;
  u32 lane = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  W sum = detail::neutral<W, Op>();
  const auto take = [&](u32 first) ECHELON_STEP {
    words<Words> got[batch / threads_per_warp];
#pragma unroll
    for (u32 k = 0; k < batch / threads_per_warp; ++k)
      got[k] = detail::read_anyway(&totals.at[first + k * threads_per_warp + lane]);
#pragma unroll
    for (u32 k = 0; k < batch / threads_per_warp; ++k) {
      if (first + k * threads_per_warp + lane < count) sum = op(sum, detail::recast<W>(got[k]));
    }
  };
  take(0);
  if (count > batch) take(batch);
#pragma unroll
  for (int distance = 1; distance < int{threads_per_warp}; distance *= 2)
    sum = op(sum, __shfl_xor_sync(~0U, sum, distance));
  return sum;
}

inline __device__ __noinline__ void stop_reading(bool is_linked, u32 count, u32 absent) {
#ifdef __CUDA_ARCH__
  ECHELON_STOP(!is_linked ? "echelon: a grid_result works only as an argument of launch"
               : absent != 0 ? "echelon: only some blocks of a launch called a grid_value's add"
               : count == grid_status::unwritten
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
    using detail::grid_status;
    if (link_.memory == nullptr) detail::stop_reading(false, 0, 0);
    const auto& totals = *detail::in_global<detail::grid_totals<detail::word_count<W>>>(link_.memory);
    const auto [count, absent] = totals.status;
    const bool is_empty = count == grid_status::empty_range;
    const W sum = [&]() ECHELON_STEP {
      if constexpr (detail::reader_combines<W, Op>) {
        if (__activemask() == ~0U) return detail::combine_in_warp<W, Op>(totals, count);
      }
      return detail::total_in<W, Op>(totals, is_empty ? 0 : count);
    }();
    if (absent != 0 || count == grid_status::unwritten || (is_empty && !detail::has_identity<T, Op>))
      detail::stop_reading(true, count, absent);
    if constexpr (detail::has_identity<T, Op>) {
      if (is_empty) return detail::identity<T, Op>();
    }
    return detail::cast_to<T>{}(sum);
  }
#endif

 private:
  friend detail::grid_access;

  explicit grid_result(detail::link_source* source)
      : link_{.start = detail::link(source), .use = detail::grid_use::reads} {}

  detail::grid_link link_;
};

}  // namespace echelon
