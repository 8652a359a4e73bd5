#pragma once

#include <echelon/hierarchy/level_dimensions.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

template <int N, class First, class... Rest>
ECHELON_HOST_DEVICE constexpr auto nth(First first, [[maybe_unused]] Rest... rest) {
  if constexpr (N == 0)
    return first;
  else
    return detail::nth<N - 1>(rest...);
}

/// `values` are the dynamic extents, in order.
template <class Level, size_t X, size_t Y, size_t Z, class... Values>
ECHELON_HOST_DEVICE constexpr auto make_level(Values... values) {
  static_assert(static_limits<height<Level>, X, Y, Z>::hold);
  using extents = dimensions<u32, X, Y, Z>;
  using level = level_dimensions<Level, extents>;
  static_assert(sizeof...(Values) == extents_traits<extents>::dynamic_axes,
                "echelon: give one run-time value for each dynamic extent, and at most three");
  if constexpr (sizeof...(Values) == 0) {
    return ECHELON_BLANK(level);
  } else {
    constexpr int y_at = X == dynamic ? 1 : 0;
    constexpr int z_at = y_at + (Y == dynamic ? 1 : 0);
    constexpr int none = sizeof...(Values);
    return detail::checked_level<Level, extents>(
        detail::nth<(X == dynamic ? 0 : none)>(values..., 1U),
        detail::nth<(Y == dynamic ? y_at : none)>(values..., 1U),
        detail::nth<(Z == dynamic ? z_at : none)>(values..., 1U));
  }
}

/// The extent of `Axis` when `Given` run-time values are given: an omitted axis is a static 1.
template <size_t Axis, size_t Given>
inline constexpr size_t given_extent = Axis < Given ? dynamic : 1;

template <class Level, class... Values>
ECHELON_HOST_DEVICE constexpr auto make_dynamic_level(Values... values) {
  constexpr size_t given = sizeof...(Values);
  return detail::make_level<Level, dynamic, given_extent<1, given>, given_extent<2, given>>(
      values...);
}

}  // namespace ECHELON_DETAIL

// The overloads for `dim3` are templates, so that only a file that calls them compiles them.

/// A block with static extents, or mixed ones: `block_dims<32, 8>()`, `block_dims<32, dynamic>(y)`.
template <detail::size_t X, detail::size_t Y = 1, detail::size_t Z = 1, detail::numeric... Values>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto block_dims(Values... values) {
  return detail::make_level<block_level, X, Y, Z>(values...);
}

/// A block with one to three run-time extents. Throws `error` if one is negative or over 32 bits.
template <detail::numeric... Values>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto block_dims(Values... values) {
  return detail::make_dynamic_level<block_level>(values...);
}

/// A block with three run-time extents.
template <detail::integer Axis = detail::u32>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto block_dims(dim3 extents) {
  return detail::make_dynamic_level<block_level>(Axis{extents.x}, extents.y, extents.z);
}

/// A cluster, counted in blocks, with static or mixed extents.
template <detail::size_t X, detail::size_t Y = 1, detail::size_t Z = 1, detail::numeric... Values>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto cluster_dims(Values... values) {
  return detail::make_level<cluster_level, X, Y, Z>(values...);
}

/// A cluster with one to three run-time extents. Throws as `block_dims` does.
template <detail::numeric... Values>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto cluster_dims(Values... values) {
  return detail::make_dynamic_level<cluster_level>(values...);
}

/// A cluster with three run-time extents.
template <detail::integer Axis = detail::u32>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto cluster_dims(dim3 extents) {
  return detail::make_dynamic_level<cluster_level>(Axis{extents.x}, extents.y, extents.z);
}

/// A grid with static or mixed extents. It counts clusters if the hierarchy has them, else blocks.
template <detail::size_t X, detail::size_t Y = 1, detail::size_t Z = 1, detail::numeric... Values>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto grid_dims(Values... values) {
  return detail::make_level<grid_level, X, Y, Z>(values...);
}

/// A grid with one to three run-time extents. Throws as `block_dims` does.
template <detail::numeric... Values>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto grid_dims(Values... values) {
  return detail::make_dynamic_level<grid_level>(values...);
}

/// A grid with three run-time extents.
template <detail::integer Axis = detail::u32>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto grid_dims(dim3 extents) {
  return detail::make_dynamic_level<grid_level>(Axis{extents.x}, extents.y, extents.z);
}

}  // namespace echelon
