#pragma once

#include <echelon/tiles/small_floats.hpp>

namespace echelon {

/// A value and where it is. Of these, `minimum` and `maximum` give the argmin and the argmax: they
/// compare the values, and take the lowest index of a tie.
///
/// They pass over a NaN. A tile's have the index type of its `n`.
template <class T, class Index = long long>
struct indexed {
  /// The element.
  T value;
  /// Its position.
  Index index;

  /// Leaves both as a plain variable would be.
  indexed() = default;

  /// From an index of any integer type.
  template <detail::integer At>
  ECHELON_INLINE constexpr indexed(const T& element, At at)
      : value(element), index(static_cast<Index>(at)) {}

  /// From one whose index is no wider, and whose value is a `T`, or a small float for a `float`.
  template <class Value, class Other>
    requires(sizeof(Other) <= sizeof(Index)) &&
            (cuda::std::is_same_v<Value, T> || cuda::std::is_same_v<detail::widened<Value>, T>)
  ECHELON_INLINE constexpr indexed(const indexed<Value, Other>& other)
      : indexed(static_cast<T>(other.value), other.index) {}

  /// Whether both parts are equal.
  ECHELON_INLINE friend constexpr bool operator==(const indexed& left, const indexed& right) {
    return left.value == right.value && left.index == right.index;
  }
};

namespace ECHELON_DETAIL {

template <class T>
inline constexpr bool is_indexed = false;
template <class T, class Index>
inline constexpr bool is_indexed<indexed<T, Index>> = true;

}  // namespace ECHELON_DETAIL
}  // namespace echelon
