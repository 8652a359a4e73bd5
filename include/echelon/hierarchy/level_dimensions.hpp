#pragma once

#include <echelon/hierarchy/coordinates.hpp>
#include <echelon/hierarchy/limits.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// Whether every value of `From` is one of `To`.
template <class From, class To>
inline constexpr bool widens_to = false;
template <class T, size_t... From, size_t... To>
inline constexpr bool widens_to<cuda::std::extents<T, From...>, cuda::std::extents<T, To...>> =
    ((To == dynamic || To == From) && ...);

}  // namespace ECHELON_DETAIL

/// The extents of one level, counted in the level below it. A type derived from this one keeps its
/// own data inside a hierarchy.
///
/// That type may be one that can only be moved.
template <class Level, class Extents>
struct level_dimensions {
  using level_type = Level;      ///< the tag, such as `block_level`
  using extents_type = Extents;  ///< a `cuda::std::extents` in x, y, z order

  static_assert(detail::level_tag<Level>, "echelon: a level derives from hierarchy_level");
  static_assert(detail::threads_at<detail::height<Level>> == 0,
                "echelon: threads, lanes and warps have no extents of their own; give block_dims");
  static_assert(detail::static_limits<detail::height<Level>, detail::extents_traits<Extents>::x,
                                      detail::extents_traits<Extents>::y,
                                      detail::extents_traits<Extents>::z>::hold);

  /// The extents. Only the dynamic ones are stored.
  Extents dims{};

  constexpr level_dimensions() = default;
  /// A level with these extents.
  ECHELON_HOST_DEVICE constexpr level_dimensions(const Extents& extents) : dims(extents) {}

  /// A static extent converts to a dynamic one.
  template <class Other>
    requires detail::widens_to<Other, Extents>
  ECHELON_HOST_DEVICE constexpr level_dimensions(const level_dimensions<Level, Other>& other)
      : dims(detail::extents_traits<Extents>::make(
            detail::extents_traits<Other>::read(other.dims))) {}

  /// Whether the extents are equal.
  ECHELON_HOST_DEVICE friend constexpr bool operator==(const level_dimensions& left,
                                                       const level_dimensions& right) {
    return left.dims == right.dims;
  }
};

namespace ECHELON_DETAIL {

/// What `block_dims` and its like make.
template <class Level, size_t... Extents>
using usual_level = level_dimensions<Level, cuda::std::extents<u32, Extents...>>;

template <class Dims>
using plain_level = level_dimensions<typename Dims::level_type, typename Dims::extents_type>;

/// A `level_dimensions`, or a type derived from one.
template <class T>
concept level_value = __is_base_of(plain_level<T>, T);

/// Makes a level from integers of any type, none of which is narrowed.
template <class Level, class Extents, class X, class Y, class Z>
ECHELON_HOST_DEVICE constexpr level_dimensions<Level, Extents> checked_level(X x, Y y, Z z) {
  return extents_traits<Extents>::make({detail::narrow<u32>(x, axis_limits(height<Level>, 0)),
                                        detail::narrow<u32>(y, axis_limits(height<Level>, 1)),
                                        detail::narrow<u32>(z, axis_limits(height<Level>, 2))});
}

}  // namespace ECHELON_DETAIL
}  // namespace echelon
