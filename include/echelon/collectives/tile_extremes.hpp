#pragma once

// A thread's share of a tile's minimum or maximum of numbers.

#include <echelon/collectives/promptly.hpp>
#include <echelon/collectives/subtotal.hpp>

namespace echelon::ECHELON_DETAIL {

template <class Number, u32 Runs>
struct extremes {
  /// It means nothing for a run that is past the end.
  Number of_run[Runs];
  Number of_all;
};

/// Testing each place would cost more than comparing it, so this compares whole runs and tests
/// those. Only the one run in which the range ends has to start over.
template <class Tiling, class T, int N, class Op, class Part = typename Tiling::part_type>
__device__ __forceinline__ extremes<widened<T>, Part::runs> extremes_of(const level_tile<Tiling>& t,
                                                                        const values<T, N>& given,
                                                                        Op op) {
  const Part& part = tile_access::part(t);
  subtotals<T, Op> combine{op};
  extremes<widened<T>, Part::runs> best{
      {}, tile_access::is_empty(t) ? detail::identity<widened<T>, Op>() : combine.none()};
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
  }

  if (part.ragged() != 0) {
    Part ends = part;
    detail::conceal(ends.left);
    const auto again = detail::anew(given);
#pragma unroll
    for (u32 r = 0; r < Part::runs; ++r) {
      const u32 first = r * Part::width;
      if (!ends.has(first) || ends.has(first + Part::width - 1)) continue;
      best.of_run[r] = combine.at(again, first);
#pragma unroll
      for (u32 j = first + 1; j < first + Part::width - 1; ++j) {
        if (ends.has(j)) best.of_run[r] = op(best.of_run[r], combine.at(again, j));
      }
    }
  }
#pragma unroll
  for (u32 r = 0; r < Part::runs; ++r) {
    if (part.has(r * Part::width))
      best.of_all = r == 0 ? best.of_run[r] : op(best.of_all, best.of_run[r]);
  }
  return best;
}

/// The threads of a block find the best value first, so that only the runs that have it are
/// searched.
template <class Tiling, class T, class Index, int N, class Op>
__device__ __forceinline__ indexed<T, Index> best_place(const level_tile<Tiling>& t,
                                                        const values<indexed<T, Index>, N>& given,
                                                        Op op) {
  using whole = gathering<typename Tiling::hierarchy, typename Tiling::level>;
  using level = cuda::std::conditional_t<whole::spans_blocks, block_level, typename Tiling::level>;
  const auto& h = tile_access::hierarchy(t);
  constexpr u32 width = Tiling::part_type::width;
  constexpr u32 runs = Tiling::part_type::runs;
  const auto& part = tile_access::part(t);
  const auto numbers =
      detail::generate<N, void>([&](u32 j) ECHELON_STEP { return given[j].value; });
  const auto own = detail::extremes_of(t, numbers, op);
  const widened<T> best = detail::reduce_promptly(h, level{}, own.of_all, op);

  const bool all_tie = detail::is_nan(best);
  Index lowest = largest<Index>;
#pragma unroll
  for (u32 r = 0; r < runs; ++r) {
    if (!part.has(r * width) || (own.of_run[r] != best && !all_tie)) continue;
#pragma unroll
    for (u32 j = r * width; j < (r + 1) * width; ++j) {
      const bool ties = detail::wide_place(numbers, j) == best || all_tie;
      lowest = minimum{}(lowest, part.has(j) && ties ? given[j].index : Index{largest<Index>});
    }
  }
  indexed<widened<T>, Index> found(best, detail::reduce_promptly(h, level{}, lowest, minimum{}));
  found = detail::over_blocks<whole>(whole::team_of(h), found, op);
  return {static_cast<T>(found.value), found.index};
}

}  // namespace echelon::ECHELON_DETAIL
