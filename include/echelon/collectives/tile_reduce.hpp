#pragma once

#include <echelon/collectives/promptly.hpp>
#include <echelon/collectives/tile_extremes.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

template <class Tiling, class Values, class Op>
__device__ __forceinline__ auto reduce_in_order(const level_tile<Tiling>& t, const Values& given,
                                                Op op) {
  using part_type = typename Tiling::part_type;
  const auto& h = tile_access::hierarchy(t);
  const part_type& part = tile_access::part(t);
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
///
/// The identity of `indexed` values has the largest index. Floats of 16 or 8 bits are summed as
/// `float` and rounded once, so `map` them to `float` to keep that sum. Where the order does not
/// matter, a loop over `tiles` is faster if it folds each tile, and reduces the threads' results
/// once at the end.
template <class Tiling, detail::any_values Values, class Op = plus>
[[nodiscard]] __device__ __forceinline__ typename Values::value_type reduce(
    const level_tile<Tiling>& t, const Values& given, Op op = {}, detail::source_line site = {}) {
  using T = typename Values::value_type;
  Tiling::template check<Values>();
  const auto& h = detail::tile_access::hierarchy(t);
  const typename Tiling::level level{};
  ECHELON_ROLL_CALL(h, level);
  if constexpr (detail::has_neutral<T, Op> && detail::is_extreme<Op>) {
    return static_cast<T>(
        detail::reduce_promptly(h, level, detail::extremes_of(t, given, op).of_all, op));
  } else if constexpr (detail::has_neutral<T, Op>) {
    detail::subtotals<T, Op> combine{op};
    const auto own = detail::subtotal_of<Tiling::part_type::places>(detail::tile_access::part(t),
                                                                    given, 0, combine);
    return static_cast<T>(detail::reduce_promptly(h, level, own, op));
  } else if constexpr (detail::finds_number<T, Op>) {
    return detail::best_place(t, given, op);
  } else {
    if constexpr (detail::has_identity<T, Op>) {
      if (detail::tile_access::is_empty(t)) return detail::identity<T, Op>();
    }
    return detail::reduce_in_order(t, given, op);
  }
}

}  // namespace echelon
