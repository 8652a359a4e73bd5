#pragma once

#include <echelon/hierarchy/arithmetic.hpp>

namespace echelon {

/// A value per axis: the result of `index`, and the `.x`, `.y` and `.z` of `extents`.
template <class T>
struct coordinates {
  T x;  ///< the axis that varies fastest
  T y;  ///< the second axis
  T z;  ///< the axis that varies slowest

  /// The same three values. The host throws `error` if one needs more than 32 bits.
  ECHELON_HOST_DEVICE constexpr operator dim3() const {
    constexpr detail::quantity axis{"an axis of a dim3", 0, detail::largest<detail::u32>};
    return {detail::narrow<detail::u32>(x, axis), detail::narrow<detail::u32>(y, axis),
            detail::narrow<detail::u32>(z, axis)};
  }

  /// Whether all three axes are equal.
  ECHELON_HOST_DEVICE friend constexpr bool operator==(coordinates left, coordinates right) {
    return left.x == right.x && left.y == right.y && left.z == right.z;
  }

  /// Whether all three axes equal those of a `dim3`.
  ECHELON_HOST_DEVICE friend constexpr bool operator==(coordinates left, dim3 right) {
    return left.x == right.x && left.y == right.y && left.z == right.z;
  }
};

/// The index type of the extents that `block_dims`, `cluster_dims` and `grid_dims` make.
using dimensions_index_type = detail::u32;

/// Extents in x, y, z order.
template <class T, detail::size_t X, detail::size_t Y = 1, detail::size_t Z = 1>
using dimensions = cuda::std::extents<T, X, Y, Z>;

namespace ECHELON_DETAIL {

/// The template arguments of `Extents`. Matching them is far cheaper to compile than calling
/// `static_extent`.
template <class Extents>
struct extents_traits;

template <class T, size_t X, size_t Y, size_t Z>
struct extents_traits<cuda::std::extents<T, X, Y, Z>> {
  using index_type = T;
  static constexpr size_t x = X;
  static constexpr size_t y = Y;
  static constexpr size_t z = Z;
  static constexpr int dynamic_axes = int{X == dynamic} + int{Y == dynamic} + int{Z == dynamic};

  template <class Other>
  using with_index_type = cuda::std::extents<Other, X, Y, Z>;

  /// Keeps the values of the dynamic axes.
  ECHELON_HOST_DEVICE static constexpr auto make([[maybe_unused]] coordinates<T> values) {
    using result = cuda::std::extents<T, X, Y, Z>;
    if constexpr (dynamic_axes == 0)
      return result{};
    else if constexpr (dynamic_axes == 3)
      return result(values.x, values.y, values.z);
    else if constexpr (dynamic_axes == 2) {
      return result(X == dynamic ? values.x : values.y, Z == dynamic ? values.z : values.y);
    } else if constexpr (X == dynamic)
      return result(values.x);
    else
      return result(Y == dynamic ? values.y : values.z);
  }

  ECHELON_HOST_DEVICE static constexpr coordinates<T> read(
      [[maybe_unused]] const cuda::std::extents<T, X, Y, Z>& extents) {
    coordinates<T> values{static_cast<T>(X), static_cast<T>(Y), static_cast<T>(Z)};
    if constexpr (X == dynamic) values.x = extents.extent(0);
    if constexpr (Y == dynamic) values.y = extents.extent(1);
    if constexpr (Z == dynamic) values.z = extents.extent(2);
    return values;
  }
};

}  // namespace ECHELON_DETAIL

/// The result of `extents`: a `cuda::std::extents` that also has `.x`, `.y` and `.z`, and converts
/// to `dim3`.
template <class T, detail::size_t X, detail::size_t Y, detail::size_t Z>
struct query_extents : coordinates<T>, cuda::std::extents<T, X, Y, Z> {
  /// From the three extents, of which the static ones must agree with the type.
  ECHELON_HOST_DEVICE constexpr explicit query_extents(coordinates<T> values)
      : coordinates<T>(values),
        cuda::std::extents<T, X, Y, Z>(
            detail::extents_traits<dimensions<T, X, Y, Z>>::make(values)) {}

  /// Whether all three axes are equal. Both bases compare, so two results need this exact match.
  template <class U, detail::size_t... Other>
  ECHELON_HOST_DEVICE constexpr bool operator==(const query_extents<U, Other...>& other) const {
    return this->x == other.x && this->y == other.y && this->z == other.z;
  }
};

}  // namespace echelon
