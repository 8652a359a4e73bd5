#pragma once

// How a value and an operation reach the algorithms. CUB makes and assigns values, which not every
// trivially copyable type allows, and would shuffle a small alignment byte by byte. So most types
// travel as words.

#include <cuda/std/functional>
#include <echelon/collectives/operations.hpp>
#include <echelon/hierarchy/arithmetic.hpp>

namespace echelon::ECHELON_DETAIL {

/// As aligned as its size allows, so that shared memory is read in vectors.
template <size_t Count>
struct alignas(Count % 4 == 0   ? 16
               : Count % 2 == 0 ? 8
                                : 4) words {
  u32 at[Count];
};

template <class T>
using words_of = words<(sizeof(T) + 3) / 4>;

template <class T>
inline constexpr bool is_number =
    cuda::std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <class T>
struct carriage {
  static_assert(cuda::std::is_trivially_copyable_v<T>,
                "echelon: a collective copies bytes between threads, so its value must be "
                "trivially copyable");
  /// What CUB handles as well as words goes as it is, since floats in words cost it moves.
  static constexpr bool is_plain =
      cuda::std::is_class_v<T> && cuda::std::is_trivially_default_constructible_v<T> &&
      cuda::std::is_trivially_copy_constructible_v<T> &&
      cuda::std::is_trivially_copy_assignable_v<T> && alignof(T) == alignof(words_of<T>);
  using type = cuda::std::conditional_t<is_number<T> || is_plain, T, words_of<T>>;
};

template <class T>
using carried = typename carriage<T>::type;

/// The bytes of `from` as a `To`, which may be larger or smaller by its padding.
template <class To, class From>
__device__ __forceinline__ To recast(const From& from) {
  if constexpr (cuda::std::is_same_v<To, From>) {
    return from;
  } else {
    union unmade {
      words_of<To> zeros;
      To value;
    } made{{}};
    memcpy(static_cast<void*>(&made), static_cast<const void*>(__builtin_addressof(from)),
           sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
    return static_cast<To&&>(made.value);
  }
}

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

/// The sum that CUB has instructions of its own for.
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

/// `op` over `carried<T>`.
template <class T, class Op>
__device__ __forceinline__ auto carry(Op& op) {
  using cuda::std::is_same_v;
  static_assert(combines<Op, T>,
                "echelon: the operation takes two values and returns one of their type, as plus "
                "and maximum do");
  if constexpr (is_number<T> && (is_same_v<Op, plus> || is_same_v<Op, number_sum> ||
                                 is_same_v<Op, cuda::std::plus<T>>))
    return number_sum{};
  else if constexpr (is_number<T> && (is_same_v<Op, minimum> || is_same_v<Op, maximum>))
    return op;
  else
    return carried_operation<T, Op>{&op};
}

/// Of what `carry` gives, whether it has the same bits with its operands swapped.
template <class Op>
inline constexpr bool commutes =
    cuda::std::is_same_v<Op, number_sum> || cuda::std::is_same_v<Op, minimum> ||
    cuda::std::is_same_v<Op, maximum>;

}  // namespace echelon::ECHELON_DETAIL
