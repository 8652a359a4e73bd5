#pragma once

#include <echelon/collectives/reduce.hpp>
#include <echelon/collectives/subtotal.hpp>
#include <echelon/tiles/map.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// The run from place `first` on, valid or not.
template <u32 Width, class Values, class T, class Op>
__device__ __forceinline__ widened<T> whole_run(const Values& given, u32 first,
                                                subtotals<T, Op>& combine) {
  if constexpr (is_extreme<Op> && goes_in_pairs<T, Width>) {
    u32 pair = detail::pair_of(given[first], given[first + 1]);
#pragma unroll
    for (u32 j = first + 2; j < first + Width; j += 2)
      pair = detail::combined_pairs<T, in_pairs<Op>>(pair, detail::pair_of(given[j], given[j + 1]));
    return combine(combine.of(detail::half_of<T>(pair, 0)), combine.of(detail::half_of<T>(pair, 1)));
  } else {
    widened<T> run = combine.of(given[first]);
#pragma unroll
    for (u32 j = first + 1; j < first + Width; ++j) run = combine(run, combine.of(given[j]));
    return run;
  }
}

/// A thread's numbers. Testing each place would cost as much as combining it, so it combines whole
/// runs and tests those. Only the one crew in which the range ends has to start over.
template <class Part, class Values, class T, class Op>
__device__ __forceinline__ widened<T> subtotal_of_numbers(const Part& part, const Values& given,
                                                          subtotals<T, Op>& combine) {
  widened<T> sum = combine.none();
#pragma unroll
  for (u32 first = 0; first < Part::places; first += Part::width) {
    const widened<T> run = detail::whole_run<Part::width>(given, first, combine);
    const widened<T> with_run = first == 0 ? run : combine(sum, run);
    sum = part.has(first) ? with_run : sum;
  }
  if (part.is_ragged()) sum = detail::subtotal_of<Part::places>(part, given, 0, combine);
  return sum;
}

template <class Tiling, class Values, class Op>
__device__ __forceinline__ auto reduce_numbers(const level_tile<Tiling>& t, const Values& given,
                                               Op op) {
  subtotals<typename Values::value_type, Op> combine{op};
  const auto own = detail::subtotal_of_numbers(tile_access::part_for<Values>(t), given, combine);
  struct result {
    cuda::std::remove_const_t<decltype(own)> mine, all;
  };
  return result{own, echelon::reduce(tile_access::hierarchy(t), typename Tiling::level{}, own, op)};
}

/// Finds the value first, so that only the few threads that have it look at the indices.
template <class Tiling, class Values, class Op>
__device__ __forceinline__ auto reduce_indexed(const level_tile<Tiling>& t, const Values& given,
                                               Op op) {
  using result = typename Values::value_type;
  using T = decltype(result::value);
  using Index = decltype(result::index);
  const auto best = detail::reduce_numbers(
      t, echelon::map([](const result& one) ECHELON_INLINE_LAMBDA { return one.value; }, given),
      op);
  const bool all_tie = detail::is_nan(best.all);
  Index lowest = largest<Index>;
  if (best.mine == best.all || all_tie) {
#pragma unroll
    for (int j = 0; j < t.size(); ++j) {
      const bool ties = detail::widen(given[j].value) == best.all || all_tie;
      if (t.valid(j) && ties) lowest = minimum{}(lowest, given[j].index);
    }
  }
  return result(static_cast<T>(best.all),
                echelon::reduce(tile_access::hierarchy(t), typename Tiling::level{}, lowest,
                                minimum{}));
}

template <class Tiling, class Values, class Op>
__device__ __forceinline__ auto reduce_in_order(const level_tile<Tiling>& t, const Values& given,
                                                Op op) {
  using part_type = typename Tiling::part_type;
  const part_type& part = tile_access::part_for<Values>(t);
  const auto& h = tile_access::hierarchy(t);
  const typename Tiling::level level{};
  subtotals<typename Values::value_type, Op> combine{op};
  auto sum = combine.none();
  if constexpr (interleaves<Tiling>) {
#pragma unroll
    for (u32 first = 0; first < part_type::places; first += part_type::width) {
      const auto run = detail::subtotal_of<part_type::width>(part, given, first, combine);
      sum = combine(sum, echelon::reduce(h, crew_level<Tiling>{}, run, combine));
    }
    if constexpr (Tiling::height > warp_height)
      sum = echelon::reduce(h, level, part.lane == 0 ? sum : combine.none(), combine);
  } else {
    sum = echelon::reduce(h, level, detail::subtotal_of<part_type::places>(part, given, 0, combine),
                          combine);
  }
  return combine.value_of(sum);
}

template <class T, class Op>
inline constexpr bool finds_number = false;
template <class T, class Index, class Op>
inline constexpr bool finds_number<indexed<T, Index>, Op> = is_extreme<Op> && is_any_number<T>;

}  // namespace ECHELON_DETAIL

/// The valid places of all threads of the tile's level, combined in the order of the range. `op` is
/// associative, and need not commute. An empty range gives the identity of a ready-made operation,
/// and for any other a value whose bytes are zero.
template <class Tiling, detail::any_values Values, class Op = plus>
[[nodiscard]] __device__ __forceinline__ typename Values::value_type reduce(
    const level_tile<Tiling>& t, const Values& given, Op op = {}) {
  using T = typename Values::value_type;
  const auto reduced = [&]() ECHELON_INLINE_LAMBDA {
    if constexpr (detail::has_neutral<T, Op>)
      return static_cast<T>(detail::reduce_numbers(t, given, op).all);
    else if constexpr (detail::finds_number<T, Op>)
      return detail::reduce_indexed(t, given, op);
    else
      return detail::reduce_in_order(t, given, op);
  }();
  if constexpr (detail::has_identity<T, Op> &&
                !(detail::has_neutral<T, Op> && detail::is_sum<T, Op>)) {
    if (detail::tile_access::is_empty(t)) return detail::identity<T, Op>();
  }
  return reduced;
}

}  // namespace echelon
