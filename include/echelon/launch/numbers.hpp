#pragma once

// An integer parameter gets its argument's value, or the kernel does not run. NVRTC compiles this
// file too.

#include <echelon/tiles/small_floats.hpp>

namespace echelon::ECHELON_DETAIL {

template <class T>
concept small_integer = cuda::std::is_integral_v<T> && sizeof(T) <= sizeof(u64);

ECHELON_HOST_DEVICE constexpr bool is_within(u64 bits, bool negative, u64 most, bool is_signed) {
  return negative ? is_signed && ~bits <= most : bits <= most;
}

/// An argument on its way to a parameter of the type `To`.
template <class To>
struct integer_for {
  u64 bits = 0;
  bool negative = false;

  integer_for() = default;

#ifdef __NVCC__
#pragma nv_exec_check_disable  // the host converts with operators that only it has
#endif
  template <class From>
    requires cuda::std::is_convertible_v<const From&, To>
  ECHELON_HOST_DEVICE integer_for(const From& value) {
    static_assert(!cuda::std::is_floating_point_v<widened<From>>,
                  "echelon: a floating-point argument goes to an integer parameter; check the "
                  "order of the arguments, or cast it");
    using whole = cuda::std::conditional_t<integer<const From&>, const From&, To>;
    const auto number = +static_cast<whole>(value);
    bits = static_cast<u64>(number);
    negative = detail::is_negative(number);
  }

  [[nodiscard]] ECHELON_HOST_DEVICE bool fits() const {
    return cuda::std::is_same_v<To, bool> ||
           is_within(bits, negative, largest<To>, cuda::std::is_signed_v<To>);
  }

  ECHELON_HOST_DEVICE operator To() const { return static_cast<To>(bits); }
};

/// What an argument converts to first, on its way to a `Param`.
template <class Param>
using argument_for = cuda::std::conditional_t<small_integer<Param>, integer_for<Param>, Param>;

}  // namespace echelon::ECHELON_DETAIL
