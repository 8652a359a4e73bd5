#pragma once

#include <echelon/tiles/elements.hpp>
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

template <class T>
concept adds_by_parts =
    has_parts<T> && (is_pair_of_halves<T> || !requires(const T& one) { one + one; });

/// The `<` of an array or of a pair of halves says nothing of single elements.
template <class T>
concept compares_by_parts = has_parts<T> && (is_pair_of_halves<T> || !is_vector<T> ||
                                             !requires(const T& one) { one < one; });

/// `minimum` and `maximum`.
template <bool Greatest>
struct extreme {
  template <class T>
  ECHELON_INLINE constexpr T operator()(const T& left, const T& right) const {
    if constexpr (cuda::std::is_same_v<T, float>) {
      return Greatest ? ECHELON_MATH(fmaxf)(left, right) : ECHELON_MATH(fminf)(left, right);
    } else if constexpr (cuda::std::is_same_v<T, double>) {
      return Greatest ? ECHELON_MATH(fmax)(left, right) : ECHELON_MATH(fmin)(left, right);
    } else if constexpr (is_float16<T>) {
      return Greatest ? __hmax(left, right) : __hmin(left, right);
    } else if constexpr (is_float8<T>) {
      return T((*this)(static_cast<float>(left), static_cast<float>(right)));
    } else if constexpr (compares_by_parts<T>) {
      return detail::each_part<T>(*this, left, right);
    } else if constexpr (is_indexed<T>) {
      const auto held = detail::widen(left.value);
      const auto other = detail::widen(right.value);
      const bool wins = beats(other, held) || (detail::is_nan(held) && !detail::is_nan(other));
      const bool loses = beats(held, other) || (detail::is_nan(other) && !detail::is_nan(held));
      return wins || (!loses && right.index < left.index) ? right : left;
    } else {
      return beats(right, left) ? right : left;
    }
  }

  template <class T, class Left, class Right>
    requires(!cuda::std::is_same_v<Left, Right>)
  ECHELON_INLINE constexpr indexed<T> operator()(const indexed<T, Left>& left,
                                                 const indexed<T, Right>& right) const {
    return (*this)(indexed<T>(left), indexed<T>(right));
  }

 private:
  template <class T>
  ECHELON_INLINE static constexpr bool beats(const T& one, const T& other) {
    return Greatest ? other < one : one < other;
  }
};

}  // namespace ECHELON_DETAIL

/// `left + right`. It takes a `cuda::std::array`, and a vector such as `float2`, element by
/// element.
///
/// A vector for which you have defined `+`, or `<` for the extremes, is combined by that.
struct plus {
  /// The sum, in the type of the operands. A sum of `bool` does not compile.
  template <class T>
  ECHELON_INLINE constexpr T operator()(const T& left, const T& right) const {
    static_assert(!cuda::std::is_same_v<T, bool>,
                  "echelon: a sum of bools would be a bool; convert them to int to count them, or "
                  "use any");
    if constexpr (detail::is_float8<T>)
      return T(static_cast<float>(left) + static_cast<float>(right));
    else if constexpr (detail::adds_by_parts<T>)
      return detail::each_part<T>(*this, left, right);
    else
      return static_cast<T>(left + right);
  }
};

/// Of two values, the lesser by `<`, and the first of equals. Like `fmin`, it passes over a NaN. It
/// takes arrays and vectors as `plus` does, and `indexed` values whatever the types of their
/// indices.
struct minimum : detail::extreme<false> {};

/// The same for the greater.
struct maximum : detail::extreme<true> {};

namespace ECHELON_DETAIL {

template <class Op>
inline constexpr pairwise in_pairs = cuda::std::is_same_v<Op, plus>      ? pairwise::add
                                     : cuda::std::is_same_v<Op, minimum> ? pairwise::min
                                     : cuda::std::is_same_v<Op, maximum> ? pairwise::max
                                                                         : pairwise::none;

}  // namespace ECHELON_DETAIL
}  // namespace echelon
