#pragma once

// Integer arithmetic that loses nothing: the host throws, and a debug build of a kernel asserts.

#include <echelon/hierarchy/compiler.hpp>
#include <echelon/hierarchy/mdspan.hpp>

namespace echelon {

/// Marks an extent, or a result of `static_count`, that is known only at run time.
ECHELON_PER_BINARY inline constexpr cuda::std::size_t dynamic = cuda::std::dynamic_extent;

namespace ECHELON_DETAIL {

using size_t = cuda::std::size_t;
using u32 = unsigned int;
using u64 = unsigned long long;

/// An integer, or what promotes to one: an unscoped enumerator or an `integral_constant`.
template <class T>
concept integer = cuda::std::is_integral_v<decltype(+cuda::std::declval<T>())>;

/// What `narrow` converts or refuses. A `dim3` would take a fraction, and round it down.
template <class T>
concept numeric = integer<T> || cuda::std::is_floating_point_v<T>;

template <class T>
inline constexpr u64 largest =
    ~u64{0} >> (64 - 8 * sizeof(T) + (cuda::std::is_signed_v<T> ? 1 : 0));

/// What an error message says about a value that is out of range.
struct quantity {
  const char* name;
  u64 least;
  u64 most;
};

#ifndef __CUDACC_RTC__
[[noreturn]] void refuse_value(quantity what, bool negative, u64 magnitude);
[[noreturn]] void refuse_product(u64 left, u64 right, u64 most);
#endif

template <class T>
ECHELON_HOST_DEVICE constexpr bool is_negative([[maybe_unused]] T value) {
  if constexpr (cuda::std::is_signed_v<T>)
    return value < 0;
  else
    return false;
}

/// Converts `value`, which must be at least `Least` and fit `To`. `what` may state tighter limits,
/// which a launch enforces later, when it can also name the kernel.
template <class To, u64 Least = 0, numeric From>
ECHELON_HOST_DEVICE constexpr To narrow(From value, [[maybe_unused]] quantity what) {
  static_assert(integer<From>, "echelon: an extent is an integer. Round this one, and cast it");
  static_assert(sizeof(+value) <= sizeof(u64), "echelon: an extent has at most 64 bits");
  const auto bits = static_cast<u64>(+value);
  const bool negative = detail::is_negative(+value);
  [[maybe_unused]] const bool fits = !negative && bits - Least <= largest<To> - Least;
#ifdef __CUDA_ARCH__
  ECHELON_DEVICE_ASSERT(fits, "echelon: a value does not fit the type it is converted to");
#else
  if (!fits) refuse_value(what, negative, negative ? 0 - bits : bits);
#endif
  return static_cast<To>(bits);
}

ECHELON_HOST_DEVICE constexpr bool product_overflows(u64 left, u64 right) {
  return (left | right) > largest<u32> && right != 0 && left > largest<u64> / right;
}

template <class T>
ECHELON_HOST_DEVICE constexpr T times(T left, T right) {
#ifndef __CUDA_ARCH__
  const auto wide_left = static_cast<u64>(left);
  const auto wide_right = static_cast<u64>(right);
  if (product_overflows(wide_left, wide_right) || wide_left * wide_right > largest<T>) {
    refuse_product(wide_left, wide_right, largest<T>);
  }
#endif
  return static_cast<T>(left * right);
}

ECHELON_HOST_DEVICE constexpr u64 divide_up(u64 value, u64 divisor) {
  return value / divisor + (value % divisor == 0 ? 0 : 1);
}

/// A number as the type system knows it: a value, or `dynamic`.
struct static_size {
  size_t value;
};

ECHELON_HOST_DEVICE constexpr static_size times(static_size left, static_size right) {
  if (left.value == dynamic || right.value == dynamic) return {dynamic};
  return {detail::times<size_t>(left.value, right.value)};
}

}  // namespace ECHELON_DETAIL
}  // namespace echelon
