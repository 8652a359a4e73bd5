#pragma once

// The values that a ready-made operation takes element by element.

#include <cuda/std/array>
#include <echelon/tiles/small_floats.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA's own
struct __half2;
struct __nv_bfloat162;
// NOLINTEND(bugprone-reserved-identifier)

namespace echelon::ECHELON_DETAIL {

template <class T>
inline constexpr bool is_pair_of_halves =
    cuda::std::is_same_v<T, __half2> || cuda::std::is_same_v<T, __nv_bfloat162>;

/// `float2`, `__half2` and their like, which hold nothing but their numbers.
template <class T>
concept is_vector =
    is_any_number<decltype(T::x)> && cuda::std::is_same_v<decltype(T::y), decltype(T::x)> &&
    (sizeof(T) == 2 * sizeof(T::x) ||
     (cuda::std::is_same_v<decltype(T::z), decltype(T::x)> &&
      (sizeof(T) == 3 * sizeof(T::x) ||
       (cuda::std::is_same_v<decltype(T::w), decltype(T::x)> && sizeof(T) == 4 * sizeof(T::x)))));

template <class T>
struct parts {};
template <class T, size_t Count>
struct parts<cuda::std::array<T, Count>> {
  using element = T;
};
template <is_vector T>
struct parts<T> {
  using element = decltype(T::x);
};

template <class T>
concept has_parts = requires { typename parts<T>::element; };

template <class T, class Element = typename parts<T>::element>
using parts_of = cuda::std::array<Element, sizeof(T) / sizeof(typename parts<T>::element)>;

/// `f` of each element of the `values`, as the elements of a `To`.
template <class To, class F, class... From>
ECHELON_INLINE To each_part(F f, const From&... values) {
  parts_of<To> result{};
  ECHELON_UNROLL
  for (size_t at = 0; at < result.size(); ++at)
    result[at] = f(detail::recast<parts_of<From>>(values)[at]...);
  return detail::recast<To>(result);
}

}  // namespace echelon::ECHELON_DETAIL
