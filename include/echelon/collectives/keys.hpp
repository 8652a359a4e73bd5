#pragma once

// The type in which a reduce works. The hardware finds the least or the greatest of a warp's
// integers at once, so other values become integers of the same order.

#include <echelon/collectives/carried.hpp>

namespace echelon::ECHELON_DETAIL {

template <class T, class Op, bool HasWarps>
struct reduced_as {
  using type = working<T, Op>;

  __device__ __forceinline__ static type of(const T& value) { return cast_to<type>{}(value); }
  __device__ __forceinline__ static T back(const type& value) { return cast_to<T>{}(value); }
};

template <class T>
inline constexpr bool has_key = ECHELON_SM_80 && (cuda::std::is_same_v<widened<T>, float> ||
                                                  (cuda::std::is_integral_v<T> && sizeof(T) <= 4));

template <class T, class Op>
  requires(has_key<T> && is_extreme<Op>)
struct reduced_as<T, Op, true> {
  using type = cuda::std::conditional_t<cuda::std::is_unsigned_v<T>, u32, int>;

  /// Turns a float's bits into its key, and back.
  __device__ __forceinline__ static int ordered(int bits) {
    return bits ^ (bits >> 31 & int{largest<int>});
  }

  __device__ __forceinline__ static type of(T value) {
    if constexpr (cuda::std::is_integral_v<T>) {
      return value;
    } else {
      // A NaN becomes the one that loses to every number.
      constexpr int loser = cuda::std::is_same_v<Op, maximum> ? -1 : int{largest<int>};
      const float wide = detail::widen(value);
      return ordered(detail::is_nan(wide) ? loser : __float_as_int(wide));
    }
  }

  __device__ __forceinline__ static T back(type key) {
    if constexpr (cuda::std::is_integral_v<T>)
      return static_cast<T>(key);
    else
      return static_cast<T>(__int_as_float(ordered(key)));
  }
};

}  // namespace echelon::ECHELON_DETAIL
