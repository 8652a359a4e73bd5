#pragma once

#include <echelon/tiles/indexed.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

template <class T>
ECHELON_INLINE constexpr bool is_nan([[maybe_unused]] const T& value) {
  if constexpr (cuda::std::is_floating_point_v<T>)
    return value != value;  // NOLINT(misc-redundant-expression)
  else
    return false;
}

/// `minimum` and `maximum`.
template <bool Greatest>
struct extreme {
  template <class T>
  ECHELON_INLINE static constexpr bool beats(const T& one, const T& other) {
    return Greatest ? other < one : one < other;
  }

  template <class T>
  ECHELON_INLINE static constexpr T of(const T& left, const T& right) {
    if constexpr (cuda::std::is_same_v<T, float>)
      return Greatest ? ECHELON_MATH(fmaxf)(left, right) : ECHELON_MATH(fminf)(left, right);
    else if constexpr (cuda::std::is_same_v<T, double>)
      return Greatest ? ECHELON_MATH(fmax)(left, right) : ECHELON_MATH(fmin)(left, right);
    else if constexpr (is_float16<T>)
      return Greatest ? __hmax(left, right) : __hmin(left, right);
    else if constexpr (is_float8<T>)
      return T(of(static_cast<float>(left), static_cast<float>(right)));
    else
      return beats(right, left) ? right : left;
  }

  template <class T, class Index>
  ECHELON_INLINE static constexpr indexed<T, Index> of(const indexed<T, Index>& left,
                                                       const indexed<T, Index>& right) {
    const auto held = detail::widen(left.value);
    const auto other = detail::widen(right.value);
    const bool wins = beats(other, held) || (detail::is_nan(held) && !detail::is_nan(other));
    const bool loses = beats(held, other) || (detail::is_nan(other) && !detail::is_nan(held));
    return wins || (!loses && right.index < left.index) ? right : left;
  }
};

}  // namespace ECHELON_DETAIL

/// `left + right`.
struct plus {
  /// The sum, in the type of the operands. A sum of `bool` does not compile.
  template <class T>
  ECHELON_INLINE constexpr T operator()(const T& left, const T& right) const {
    static_assert(!cuda::std::is_same_v<T, bool>,
                  "echelon: a sum of bools would be a bool; convert them to int to count them, or "
                  "use any");
    if constexpr (detail::is_float8<T>)
      return T(static_cast<float>(left) + static_cast<float>(right));
    else
      return static_cast<T>(left + right);
  }
};

/// The lesser by `<`, and the first of equals. Like `fmin`, it passes over a NaN.
struct minimum {
  /// `right` if it is less than `left`, else `left`.
  template <class T>
  ECHELON_INLINE constexpr T operator()(const T& left, const T& right) const {
    return detail::extreme<false>::of(left, right);
  }

  /// The same for `indexed` values whose indices differ in type.
  template <class T, class Left, class Right>
    requires(!cuda::std::is_same_v<Left, Right>)
  ECHELON_INLINE constexpr indexed<T> operator()(const indexed<T, Left>& left,
                                                 const indexed<T, Right>& right) const {
    return (*this)(indexed<T>(left), indexed<T>(right));
  }
};

/// The greater by `<`, and the first of equals. Like `fmax`, it passes over a NaN.
struct maximum {
  /// `right` if it is greater than `left`, else `left`.
  template <class T>
  ECHELON_INLINE constexpr T operator()(const T& left, const T& right) const {
    return detail::extreme<true>::of(left, right);
  }

  /// The same for `indexed` values whose indices differ in type.
  template <class T, class Left, class Right>
    requires(!cuda::std::is_same_v<Left, Right>)
  ECHELON_INLINE constexpr indexed<T> operator()(const indexed<T, Left>& left,
                                                 const indexed<T, Right>& right) const {
    return (*this)(indexed<T>(left), indexed<T>(right));
  }
};

namespace ECHELON_DETAIL {

template <class Op>
inline constexpr pairwise in_pairs = cuda::std::is_same_v<Op, plus>      ? pairwise::add
                                     : cuda::std::is_same_v<Op, minimum> ? pairwise::min
                                     : cuda::std::is_same_v<Op, maximum> ? pairwise::max
                                                                         : pairwise::none;

}  // namespace ECHELON_DETAIL
}  // namespace echelon
