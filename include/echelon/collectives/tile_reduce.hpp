#pragma once

#include <echelon/collectives/reduce.hpp>
#include <echelon/collectives/subtotal.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// A thread's valid numbers, combined.
template <class Part, class T, int N, class Op>
__device__ __forceinline__ widened<T> own_number(const Part& part, const values<T, N>& given, Op op) {
  subtotals<T, Op> combine{op};
  if constexpr (is_extreme<Op> && goes_in_pairs<T, Part::width>) {
    // The even places count in the low half of one, and the odd ones in the high half of the other.
    u32 best[2] = {~u32{0}, ~u32{0}};  // NaNs
    detail::for_valid<Part::places>(part, 0, [&](u32 j) ECHELON_INLINE_LAMBDA {
      best[j % 2] = detail::combined_pairs<T, in_pairs<Op>>(best[j % 2], given.places.words[j / 2]);
    });
    return op(detail::widened_half<T>(best[0], 0), detail::widened_half<T>(best[1], 1));
  } else {
    return detail::subtotal_of<Part::places>(part, given, 0, combine);
  }
}

/// A thread's best place. Finding the value and then its index takes the fewest instructions.
template <class Part, class T, class Index, int N, class Op>
__device__ __forceinline__ indexed<widened<T>, Index> own_indexed(
    const Part& part, const values<indexed<T, Index>, N>& given, Op op) {
  const auto numbers = detail::generate<N, void>(
      [&](u32 j) ECHELON_INLINE_LAMBDA { return detail::widen(given[j].value); });
  const widened<T> best = detail::own_number(part, numbers, op);
  Index lowest = largest<Index>;
  const auto search = [&](bool ties) ECHELON_INLINE_LAMBDA {
    detail::for_valid<Part::places>(part, 0, [&](u32 j) ECHELON_INLINE_LAMBDA {
      if (ties || numbers[j] == best) lowest = minimum{}(lowest, given[j].index);
    });
  };
  search(false);
  if (detail::is_nan(best) && part.has(0)) search(true);
  return {best, lowest};
}

template <class Tiling, class Values, class Op>
__device__ __forceinline__ auto reduce_in_order(const typename Tiling::hierarchy& h, const typename Tiling::part_type& part, const Values& given,
                                                Op op) {
  using part_type = typename Tiling::part_type;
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
    const auto& h = detail::tile_access::hierarchy(t);
    const auto& part = detail::tile_access::part_for<Values>(t);
    const typename Tiling::level level{};
    if constexpr (detail::has_neutral<T, Op>) {
      return static_cast<T>(echelon::reduce(h, level, detail::own_number(part, given, op), op));
    } else if constexpr (detail::finds_number<T, Op>) {
      const auto best = echelon::reduce(h, level, detail::own_indexed(part, given, op), op);
      return T(static_cast<decltype(T::value)>(best.value), best.index);
    } else {
      return detail::reduce_in_order<Tiling>(h, part, given, op);
    }
  }();
  if constexpr (detail::has_identity<T, Op> &&
                !(detail::has_neutral<T, Op> && detail::is_sum<T, Op>)) {
    if (detail::tile_access::is_empty(t)) return detail::identity<T, Op>();
  }
  return reduced;
}

}  // namespace echelon
