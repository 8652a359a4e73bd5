#pragma once

// A thread's share of a tile's minimum or maximum of numbers.

#include <echelon/collectives/reduce.hpp>
#include <echelon/collectives/subtotal.hpp>

namespace echelon::ECHELON_DETAIL {

template <class Number, u32 Runs>
struct extremes {
  /// Of all places of each run, valid or not.
  Number of_run[Runs];
  Number valid;
};

/// Testing each place would cost more than comparing it, so this compares whole runs and tests
/// those. Only the one crew in which the range ends has to start over.
template <class Part, class T, int N, class Op>
__device__ __forceinline__ extremes<widened<T>, Part::runs> extremes_of(const Part& part,
                                                                        values<T, N> given, Op op) {
  subtotals<T, Op> combine{op};
  extremes<widened<T>, Part::runs> best{{}, combine.none()};
#pragma unroll
  for (u32 r = 0; r < Part::runs; ++r) {
    const u32 first = r * Part::width;
    auto& run = best.of_run[r];
    if constexpr (goes_in_pairs<T, Part::width>) {
      u32 pair = given.places.words[first / 2];
#pragma unroll
      for (u32 k = 1; k < Part::width / 2; ++k)
        pair = detail::combined_pairs<T, in_pairs<Op>>(pair, given.places.words[first / 2 + k]);
      run = op(detail::widened_half<T>(pair, 0), detail::widened_half<T>(pair, 1));
    } else {
      run = combine.at(given, first);
#pragma unroll
      for (u32 k = 1; k < Part::width; ++k) run = op(run, combine.at(given, first + k));
    }
    if (part.has(first)) best.valid = r == 0 ? run : op(best.valid, run);
  }
  if (part.ragged() != 0)
    best.valid = detail::subtotal_of<Part::places>(part, detail::anew(given), 0, combine);
  return best;
}

/// The crew finds its best value first, so that only the runs that have it are searched. A thread
/// that lacks it gives the highest index.
template <class Tiling, class T, class Index, int N, class Op>
__device__ __forceinline__ indexed<widened<T>, Index> best_place(
    const typename Tiling::hierarchy& h, const typename Tiling::part_type& part,
    const values<indexed<T, Index>, N>& given, Op op) {
  using part_type = typename Tiling::part_type;
  const auto numbers =
      detail::generate<N, void>([&](u32 j) ECHELON_INLINE_LAMBDA { return given[j].value; });
  const auto own = detail::extremes_of(part, numbers, op);
  widened<T> best = own.valid;
  if constexpr (part_type::runs > 1) best = echelon::reduce(h, crew_level<Tiling>{}, best, op);

  Index lowest = largest<Index>;
  const bool all_tie = detail::is_nan(best);
  if (all_tie || part.ragged() != 0) {
    const auto again = detail::anew(numbers);
    detail::for_valid<part_type::places>(part, 0, [&](u32 j) ECHELON_INLINE_LAMBDA {
      if (all_tie || detail::wide_place(again, j) == best) lowest = minimum{}(lowest, given[j].index);
    });
    return {best, lowest};
  }
#pragma unroll
  for (u32 r = 0; r < part_type::runs; ++r) {
    if (!part.has(r * part_type::width) || own.of_run[r] != best) continue;
#pragma unroll
    for (u32 j = r * part_type::width; j < (r + 1) * part_type::width; ++j) {
      if (detail::wide_place(numbers, j) == best) lowest = minimum{}(lowest, given[j].index);
    }
  }
  return {best, lowest};
}

}  // namespace echelon::ECHELON_DETAIL
