#pragma once

#include <echelon/hierarchy/compiler.hpp>
#include <echelon/hierarchy/mdspan.hpp>

namespace echelon {

/// `left + right`.
struct plus {
  /// The sum, in the type of the operands. A sum of `bool` does not compile.
  template <class T>
  __host__ __device__ constexpr T operator()(const T& left, const T& right) const {
    static_assert(!cuda::std::is_same_v<T, bool>,
                  "echelon: a sum of bools would be a bool; convert them to int to count them, or "
                  "use any");
    return static_cast<T>(left + right);
  }
};

/// The lesser by `<`, and the first of equals. Like `fmin`, it passes over a NaN.
struct minimum {
  /// `right` if it is less than `left`, else `left`.
  template <class T>
  __host__ __device__ constexpr T operator()(const T& left, const T& right) const {
    if constexpr (cuda::std::is_same_v<T, float>)
      return fminf(left, right);
    else if constexpr (cuda::std::is_same_v<T, double>)
      return fmin(left, right);
    else
      return right < left ? right : left;
  }
};

/// The greater by `<`, and the first of equals. Like `fmax`, it passes over a NaN.
struct maximum {
  /// `right` if it is greater than `left`, else `left`.
  template <class T>
  __host__ __device__ constexpr T operator()(const T& left, const T& right) const {
    if constexpr (cuda::std::is_same_v<T, float>)
      return fmaxf(left, right);
    else if constexpr (cuda::std::is_same_v<T, double>)
      return fmax(left, right);
    else
      return left < right ? right : left;
  }
};

}  // namespace echelon
