#pragma once

#include <echelon/hierarchy/hierarchy_dimensions.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// A level or a hierarchy.
template <class T>
concept hierarchy_part = hierarchy_value<T> || level_value<T>;

/// The shape that a part has, or that a level would have by itself.
template <class Part>
struct part_traits {
  using shape_type = shape<default_unit<typename Part::level_type>, Part>;
};

template <hierarchy_value Part>
struct part_traits<Part> : hierarchy_traits<Part> {};

template <class Part>
using outline_of = typename shape_traits<typename part_traits<Part>::shape_type>::outline_type;

template <class... Levels>
ECHELON_HOST_DEVICE constexpr int lowest_height() {
  int lowest = any_height;
  ((lowest = height<Levels>), ...);
  return lowest;
}

/// The unit and the order of levels that joining two parts gives.
template <class Left, class Right>
struct joint;

template <class LeftUnit, bool LeftLacks, class... Left, class RightUnit, bool RightLacks,
          class... Right>
struct joint<outline<LeftUnit, LeftLacks, Left...>, outline<RightUnit, RightLacks, Right...>> {
  static constexpr bool repeats =
      (outline<LeftUnit, LeftLacks, Left...>::template has<Right> || ...);
  static_assert(!repeats, "echelon: a hierarchy has each level only once");

  using unit = cuda::std::conditional_t<(lowest_height<Left...>() < lowest_height<Right...>()),
                                        LeftUnit, RightUnit>;
  using order = typename sorted_tags<thread_height, any_height, Left..., Right...>::type;
};

/// Moves a level out of a part, so that a level need not be copyable.
template <class Level, class Part>
ECHELON_HOST_DEVICE constexpr auto taken_from([[maybe_unused]] Part& part) {
  if constexpr (hierarchy_value<Part>)
    return detail::taken<Level>(part);
  else if constexpr (is_stored_in_type<Part>)
    return Part{};
  else
    return static_cast<Part&&>(part);
}

/// A cover, divided by the levels of the part that joins it.
template <class Cover, class Other>
ECHELON_HOST_DEVICE constexpr auto divided_by(const Cover& cover,
                                              [[maybe_unused]] const Other& other) {
  using traits = outline_of<Other>;
  using other_shape = typename part_traits<Other>::shape_type;
  constexpr int from = cover_traits<Cover>::counts_from;
  constexpr bool has_block = traits::template has<block_level>;
  static_assert(!is_sub_group<from> || has_block || height<typename traits::unit> >= block_height,
                "echelon: join the levels within a block before a cover per warp or lanes");
  using known = static_extents<other_shape, from, grid_height>;
  if constexpr (known::most < dynamic) {
    return cover.template divided<has_block>({known::x, known::y, known::z});
  } else if constexpr (hierarchy_value<Other>) {
    return cover.template divided<has_block>(
        detail::extents_between<u64, from, grid_height>(&other));
  } else {
    using plain = plain_level<Other>;
    const shape<typename traits::unit, plain> alone{plain(other)};
    return cover.template divided<has_block>(
        detail::extents_between<u64, from, grid_height>(&alone));
  }
}

template <class Part>
inline constexpr bool has_cover = cover_traits<Part>::is_cover;
template <class Unit, class... Dims>
inline constexpr bool has_cover<hierarchy_dimensions<Unit, Dims...>> =
    (cover_traits<Dims>::is_cover || ...);

/// The level `Level` from whichever side has it.
template <class Level, class Left, class Right>
ECHELON_HOST_DEVICE constexpr auto joined_level([[maybe_unused]] Left& left,
                                                [[maybe_unused]] Right& right) {
  constexpr bool in_left = outline_of<Left>::template has<Level>;
  if constexpr (height<Level> == grid_height && in_left && has_cover<Left>)
    return detail::divided_by(detail::taken_from<Level>(left), right);
  else if constexpr (height<Level> == grid_height && !in_left && has_cover<Right>)
    return detail::divided_by(detail::taken_from<Level>(right), left);
  else if constexpr (in_left)
    return detail::taken_from<Level>(left);
  else
    return detail::taken_from<Level>(right);
}

/// Keeps the expressions that gave the levels out of a compiler's messages.
template <class Unit, class... Dims>
struct joined {
  using hierarchy = hierarchy_dimensions<Unit, Dims...>;
};

template <class Unit, class Left, class Right, class... Tags>
ECHELON_HOST_DEVICE constexpr auto join_in_order(Left& left, Right& right, tag_list<Tags...>) {
  return typename joined<Unit, decltype(detail::joined_level<Tags>(left, right))...>::hierarchy(
      detail::joined_level<Tags>(left, right)...);
}

#if ECHELON_CLANG_CUDA

template <class Part>
inline constexpr bool is_plain_grid = false;
template <class Extents>
inline constexpr bool is_plain_grid<level_dimensions<grid_level, Extents>> = true;
template <class Extents>
inline constexpr bool is_plain_grid<covering_grid<Extents, thread_level>> = true;

template <class Grid, class Block>
concept usual_levels = is_plain_grid<Grid> && is_stored_in_type<Block> &&
                       height<typename Block::level_type> == block_height;

/// Joins them in one step. Such a hierarchy holds nothing but its grid.
template <class Block, class Grid>
ECHELON_HOST_DEVICE constexpr auto grid_of_blocks([[maybe_unused]] const Grid& grid) {
  using threads = extents_traits<typename Block::extents_type>;
  using H = hierarchy_dimensions<thread_level, Grid, Block>;
  if constexpr (cover_traits<Grid>::is_cover) {
    auto blocks = grid.template divided<true>({threads::x, threads::y, threads::z});
    using covering = hierarchy_dimensions<thread_level, decltype(blocks), Block>;
    return __builtin_bit_cast(covering, blocks);
  } else if constexpr (is_stored_in_type<Grid>) {
    return ECHELON_BLANK(H);
  } else {
    return __builtin_bit_cast(H, grid);
  }
}

#endif

/// `Unit` replaces the part's own unless it is void.
template <class Unit, class Part, class OwnUnit, class... Dims>
ECHELON_HOST_DEVICE constexpr auto finish(Part part, const shape<OwnUnit, Dims...>*) {
  using unit = cuda::std::conditional_t<cuda::std::is_same_v<Unit, void>, OwnUnit, Unit>;
  static_assert(levels_stack<typename Dims::level_type..., unit>,
                "echelon: neighbouring levels must list each other in allowed_above or "
                "allowed_below");
  static_assert(!is_sub_group<height<unit>>,
                "echelon: a hierarchy counts threads, not warps; warps follow from the block");
  return hierarchy_dimensions<unit, Dims...>(
      detail::taken_from<typename Dims::level_type>(part)...);
}

}  // namespace ECHELON_DETAIL

/// `make_hierarchy` as an operator. A chain may leave a gap that a later level fills.
template <detail::hierarchy_part Left, detail::hierarchy_part Right>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto operator&([[maybe_unused]] Left left,
                                                           [[maybe_unused]] Right right) {
#if ECHELON_CLANG_CUDA
  if constexpr (detail::usual_levels<Left, Right>)
    return detail::grid_of_blocks<Right>(left);
  else if constexpr (detail::usual_levels<Right, Left>)
    return detail::grid_of_blocks<Left>(right);
  else
#endif
  {
    using joint = detail::joint<detail::outline_of<Left>, detail::outline_of<Right>>;
    if constexpr (joint::repeats)
      return left;
    else
      return detail::join_in_order<typename joint::unit>(left, right, typename joint::order{});
  }
}

/// A cover equals the grid that it stands for.
template <detail::hierarchy_value Left, detail::hierarchy_value Right,
          class PlainLeft = typename detail::hierarchy_traits<Left>::settled,
          class PlainRight = typename detail::hierarchy_traits<Right>::settled>
  requires(!cuda::std::is_same_v<Left, Right> &&
           (detail::has_cover<Left> || detail::has_cover<Right>)) &&
          (cuda::std::is_convertible_v<PlainLeft, PlainRight> ||
           cuda::std::is_convertible_v<PlainRight, PlainLeft>)
ECHELON_HOST_DEVICE constexpr bool operator==(const Left& left, const Right& right) {
  return PlainLeft(left) == PlainRight(right);
}

namespace ECHELON_DETAIL {

template <class Unit, class Part>
ECHELON_HOST_DEVICE constexpr auto join_all(Part part) {
  return detail::finish<Unit>(static_cast<Part&&>(part),
                              static_cast<const typename part_traits<Part>::shape_type*>(nullptr));
}

template <class Unit, class Left, class Right, class... Rest>
ECHELON_HOST_DEVICE constexpr auto join_all(Left left, Right right, Rest... rest) {
  return detail::join_all<Unit>(
      echelon::operator&(static_cast<Left&&>(left), static_cast<Right&&>(right)),
      static_cast<Rest&&>(rest)...);
}

}  // namespace ECHELON_DETAIL

/// Joins levels and hierarchies, in any order, into a hierarchy that counts `Unit`.
template <class Unit, detail::hierarchy_part... Parts>
  requires(sizeof...(Parts) > 0)
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto make_hierarchy_fragment(Parts... parts) {
  return detail::join_all<Unit>(static_cast<Parts&&>(parts)...);
}

/// Joins levels and hierarchies. Every order gives the same type and value.
template <detail::hierarchy_part... Parts>
  requires(sizeof...(Parts) > 0)
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto make_hierarchy(Parts... parts) {
  return detail::join_all<void>(static_cast<Parts&&>(parts)...);
}

/// `h` with one more level.
template <detail::hierarchy_value H, detail::level_value Dims>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto hierarchy_add_level(H h, Dims level) {
  return echelon::make_hierarchy(static_cast<H&&>(h), static_cast<Dims&&>(level));
}

}  // namespace echelon
