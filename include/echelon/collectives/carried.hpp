#pragma once

// How a value and an operation reach the algorithms. Those make and assign values, which not every
// trivially copyable type allows. So most types travel as words.

#include <cuda/std/__functional/operations.h>

#include <echelon/tiles/operations.hpp>
#include <echelon/tiles/values.hpp>

namespace echelon::ECHELON_DETAIL {

template <class T>
inline constexpr bool is_number =
    cuda::std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <class T>
struct carriage {
  static_assert(cuda::std::is_trivially_copyable_v<T> || is_pair_of_halves<T>,
                "echelon: a collective copies bytes between threads, so its value must be "
                "trivially copyable");
  /// What serves as well as words goes as it is, since floats in words cost moves.
  static constexpr bool is_plain =
      cuda::std::is_class_v<T> && cuda::std::is_trivially_default_constructible_v<T> &&
      cuda::std::is_trivially_copy_constructible_v<T> &&
      cuda::std::is_trivially_copy_assignable_v<T> && alignof(T) == alignof(words_of<T>);
  using type = cuda::std::conditional_t<is_number<T> || is_plain, T, words_of<T>>;
};

template <class T>
using carried = typename carriage<T>::type;

template <class T>
__device__ __forceinline__ carried<T> pack(const T& value) {
  return detail::recast<carried<T>>(value);
}

template <class T, class Op>
struct carried_operation {
  Op* op;

  template <class V>
  __device__ __forceinline__ V operator()(const V& left, const V& right) const {
    T first = detail::recast<T>(left);
    T second = detail::recast<T>(right);
    return detail::recast<V>(static_cast<T>((*op)(first, second)));
  }
};

/// The sum that the algorithms have instructions of their own for.
using number_sum = cuda::std::plus<>;

template <class Op, class T>
using result_of = cuda::std::remove_cvref_t<decltype(cuda::std::declval<Op&>()(
    cuda::std::declval<T&>(), cuda::std::declval<T&>()))>;

/// A number of another type comes from a comparison, or from parameters that narrow. Only small
/// integers may come back as `int`, as their sums do.
template <class Result, class T>
concept stands_for =
    cuda::std::is_same_v<Result, T> ||
    (cuda::std::is_same_v<Result, int> && cuda::std::is_integral_v<T> && sizeof(T) < sizeof(int)) ||
    (!cuda::std::is_arithmetic_v<Result> && cuda::std::is_convertible_v<Result, T>);

template <class Op, class T>
concept combines = stands_for<result_of<Op, T>, T>;

template <class T, class Op>
inline constexpr bool is_sum =
    cuda::std::is_same_v<Op, plus> || cuda::std::is_same_v<Op, number_sum> ||
    (is_number<T> && cuda::std::is_same_v<Op, cuda::std::plus<T>>);

template <class Op>
inline constexpr bool is_extreme =
    cuda::std::is_same_v<Op, minimum> || cuda::std::is_same_v<Op, maximum>;

/// The type that values are combined in. A sum of small floats is then rounded only once.
template <class T, class Op>
struct worked_in {
  using type = cuda::std::conditional_t<is_sum<T, Op> || is_extreme<Op>, widened<T>, T>;
};
template <adds_by_parts T>
struct worked_in<T, plus> {
  using wide = widened<typename parts<T>::element>;
  using type = cuda::std::conditional_t<cuda::std::is_same_v<wide, typename parts<T>::element>, T,
                                        parts_of<T, wide>>;
};

template <class T, class Op>
using working = typename worked_in<T, Op>::type;

/// Converts to or from such a type.
template <class To>
struct cast_to {
  template <class From>
  ECHELON_INLINE To operator()(const From& value) const {
    if constexpr (!cuda::std::is_same_v<To, From> && has_parts<To> && has_parts<From>)
      return detail::each_part<To>(cast_to<typename parts<To>::element>{}, value);
    else if constexpr (cuda::std::is_same_v<To, widened<From>>)
      return detail::widen(value);
    else
      return static_cast<To>(value);
  }
};

/// `op` over `carried<T>`.
template <class T, class Op>
__device__ __forceinline__ auto carry(Op& op) {
  static_assert(!any_values<T> || in_pairs<Op> == pairwise::none,
                "echelon: to combine a tile's values, pass the tile in place of the hierarchy and "
                "the level, as in reduce(t, values)");
  static_assert(combines<Op, T>,
                "echelon: the operation takes two values and returns one of their type, as plus "
                "and maximum do; convert the values to the type that it works in");
  if constexpr (is_number<T> && is_sum<T, Op>)
    return number_sum{};
  else if constexpr (is_number<T> && is_extreme<Op>)
    return op;
  else
    return carried_operation<T, Op>{&op};
}

/// Of what `carry` gives, whether it has the same bits with its operands swapped.
template <class Op>
inline constexpr bool commutes = cuda::std::is_same_v<Op, number_sum> || is_extreme<Op>;

}  // namespace echelon::ECHELON_DETAIL
