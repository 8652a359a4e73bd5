#pragma once

// What a scan starts from, and what an empty range gives.

#include <cuda/std/limits>
#include <echelon/collectives/carried.hpp>

namespace echelon::ECHELON_DETAIL {

/// The type of a first value that is written `{}`. As a scalar, it takes that as well as any other.
enum class no_first : unsigned char {};

template <class T>
inline constexpr bool has_bounds = cuda::std::numeric_limits<widened<T>>::is_specialized;
template <class T, class Index>
inline constexpr bool has_bounds<indexed<T, Index>> = has_bounds<T>;
template <compares_by_parts T>
inline constexpr bool has_bounds<T> = has_bounds<typename parts<T>::element>;

template <class T, class Op>
inline constexpr bool has_identity = (is_sum<T, Op> && cuda::std::is_default_constructible_v<T>) ||
                                     (is_extreme<Op> && has_bounds<T>);

template <class T, class Op>
ECHELON_INLINE T identity() {
  static_assert(has_identity<T, Op>,
                "echelon: {} is the identity of plus, minimum or maximum; give this scan a first "
                "value");
  if constexpr (is_sum<T, Op>) {
    return T();
  } else if constexpr (has_parts<T>) {
    parts_of<T> all;
    for (auto& each : all) each = detail::identity<typename parts<T>::element, Op>();
    return detail::recast<T>(all);
  } else if constexpr (is_indexed<T>) {
    return {detail::identity<decltype(T::value), Op>(), largest<decltype(T::index)>};
  } else {
    using limits = cuda::std::numeric_limits<widened<T>>;
    constexpr bool least = cuda::std::is_same_v<Op, maximum>;
    if constexpr (limits::has_infinity)
      return static_cast<T>(least ? -limits::infinity() : limits::infinity());
    else
      return least ? limits::lowest() : limits::max();
  }
}

/// Whether values can be combined in any order, and some number changes no result.
template <class T, class Op>
inline constexpr bool has_neutral = is_any_number<T> && (is_sum<T, Op> || is_extreme<Op>);

/// That number. Unlike an infinity, a NaN leaves the result for a range of NaNs alone.
template <class T, class Op>
ECHELON_INLINE T neutral() {
  if constexpr (is_extreme<Op> && cuda::std::is_floating_point_v<T>)
    return cuda::std::numeric_limits<T>::quiet_NaN();
  else
    return detail::identity<T, Op>();
}

/// Whether both are numbers, and `To` holds each `From`.
template <class From, class To>
concept widens = is_any_number<From> && cuda::std::is_arithmetic_v<To> &&
                 requires { To{cuda::std::declval<widened<From>>()}; };

template <class T, class First>
using scan_type = cuda::std::conditional_t<widens<T, First>, First, T>;

template <class T, class First>
__device__ __forceinline__ T first_value(const First& first) {
  static_assert(cuda::std::is_same_v<First, T> || widens<First, T> ||
                    (is_indexed<First> && cuda::std::is_convertible_v<First, T>) ||
                    (cuda::std::is_same_v<First, int> && cuda::std::is_convertible_v<int, T>),
                "echelon: a scan takes the value, then a first value of its type or of one that "
                "holds every such value, then the operation");
  if constexpr (cuda::std::is_unsigned_v<T>)
    ECHELON_DEVICE_ASSERT(!detail::is_negative(first),
                          "echelon: the first value of a scan of unsigned values is negative");
  return static_cast<T>(first);
}

}  // namespace echelon::ECHELON_DETAIL
