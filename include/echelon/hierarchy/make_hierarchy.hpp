#pragma once

#include <echelon/hierarchy/hierarchy_dimensions.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// A level or a hierarchy.
template <class T>
concept hierarchy_part = hierarchy_value<T> || level_value<T>;

/// Parts are joined as shapes, which are much cheaper to instantiate than hierarchies. Each step
/// moves the levels on, so a level need not be copyable.
template <class Part>
ECHELON_HOST_DEVICE constexpr auto as_shape(Part part) {
  if constexpr (hierarchy_value<Part>) {
    return static_cast<typename hierarchy_traits<Part>::shape_type&&>(part);
  } else {
    return shape<default_unit<typename Part::level_type>, Part>(static_cast<Part&&>(part));
  }
}

template <class Unit, class... Dims>
ECHELON_HOST_DEVICE constexpr auto as_hierarchy(shape<Unit, Dims...> levels) {
  return hierarchy_dimensions<Unit, Dims...>(detail::taken<typename Dims::level_type>(levels)...);
}

/// The level `Level` from whichever side has it. The other side's levels divide a `cover`.
template <class Level, class Own, class Other>
ECHELON_HOST_DEVICE constexpr auto joined_level(Own& own, [[maybe_unused]] Other& other) {
  if constexpr (!shape_traits<Own>::template has<Level>) {
    return detail::joined_level<Level>(other, own);
  } else if constexpr (cover_traits<stored_type<Level, Own>>::is_cover) {
    using cover = cover_traits<stored_type<Level, Own>>;
    static_assert(!is_sub_group<cover::counts_from> ||
                      shape_traits<Other>::template has<block_level> ||
                      height<typename shape_traits<Other>::unit> >= block_height,
                  "echelon: join the levels within a block before a cover per warp or lanes");
    return detail::stored<Level>(own)
        .template divided<shape_traits<Other>::template has<block_level>>(
            detail::extents_between<u64, cover::counts_from, grid_height>(&other));
  } else {
    return detail::taken<Level>(own);
  }
}

template <class Unit, class Left, class Right, class... Tags>
ECHELON_HOST_DEVICE constexpr auto join_in_order(Left& left, Right& right, tag_list<Tags...>) {
  return shape<Unit, decltype(detail::joined_level<Tags>(left, right))...>(
      detail::joined_level<Tags>(left, right)...);
}

template <class... Dims>
ECHELON_HOST_DEVICE constexpr int lowest_height() {
  int lowest = any_height;
  ((lowest = height<typename Dims::level_type>), ...);
  return lowest;
}

template <class Shape>
ECHELON_HOST_DEVICE constexpr Shape join(Shape only) {
  return only;
}

template <class LeftUnit, class... Left, class RightUnit, class... Right, class... Rest>
ECHELON_HOST_DEVICE constexpr auto join(shape<LeftUnit, Left...> left,
                                        [[maybe_unused]] shape<RightUnit, Right...> right,
                                        [[maybe_unused]] Rest... rest) {
  using traits = shape_traits<shape<LeftUnit, Left...>>;
  constexpr bool repeats = (traits::template has<typename Right::level_type> || ...);
  static_assert(!repeats, "echelon: a hierarchy has each level only once");
  if constexpr (repeats) {
    return left;
  } else {
    using unit = cuda::std::conditional_t<(lowest_height<Left...>() < lowest_height<Right...>()),
                                          LeftUnit, RightUnit>;
    using order = typename sorted_tags<thread_height, any_height, typename Left::level_type...,
                                       typename Right::level_type...>::type;
    return detail::join(detail::join_in_order<unit>(left, right, order{}),
                        static_cast<Rest&&>(rest)...);
  }
}

/// `Unit` replaces the shape's own unless it is void.
template <class Unit, class OwnUnit, class... Dims>
ECHELON_HOST_DEVICE constexpr auto finish(shape<OwnUnit, Dims...> levels) {
  using unit = cuda::std::conditional_t<cuda::std::is_same_v<Unit, void>, OwnUnit, Unit>;
  static_assert(levels_stack<typename Dims::level_type..., unit>,
                "echelon: neighbouring levels must list each other in allowed_above or "
                "allowed_below");
  static_assert(!is_sub_group<height<unit>>,
                "echelon: a hierarchy counts threads, not warps; warps follow from the block");
  return hierarchy_dimensions<unit, Dims...>(detail::taken<typename Dims::level_type>(levels)...);
}

}  // namespace ECHELON_DETAIL

/// Joins levels and hierarchies, in any order, into a hierarchy that counts `Unit`.
template <class Unit, detail::hierarchy_part... Parts>
  requires(sizeof...(Parts) > 0)
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto make_hierarchy_fragment(Parts... parts) {
  return detail::finish<Unit>(detail::join(detail::as_shape(static_cast<Parts&&>(parts))...));
}

/// Joins levels and hierarchies. Every order gives the same type and value.
template <detail::hierarchy_part... Parts>
  requires(sizeof...(Parts) > 0)
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto make_hierarchy(Parts... parts) {
  return detail::finish<void>(detail::join(detail::as_shape(static_cast<Parts&&>(parts))...));
}

/// `make_hierarchy` as an operator. A chain may leave a gap that a later level fills.
template <detail::hierarchy_part Left, detail::hierarchy_part Right>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto operator&(Left left, Right right) {
  return detail::as_hierarchy(detail::join(detail::as_shape(static_cast<Left&&>(left)),
                                           detail::as_shape(static_cast<Right&&>(right))));
}

/// `h` with one more level.
template <detail::hierarchy_value H, detail::level_value Dims>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto hierarchy_add_level(H h, Dims level) {
  return echelon::make_hierarchy(static_cast<H&&>(h), static_cast<Dims&&>(level));
}

}  // namespace echelon
