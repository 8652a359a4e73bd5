#pragma once

// How a value and an operation reach the algorithms. CUB makes and assigns values, which not every
// trivially copyable type allows, and would shuffle a small alignment byte by byte. So all but
// plain numbers travel as words.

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
struct carriage {
  static_assert(cuda::std::is_trivially_copyable_v<T>,
                "echelon: a collective copies bytes between threads, so its value must be "
                "trivially copyable");
  using type =
      cuda::std::conditional_t<cuda::std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                               T, words<(sizeof(T) + 3) / 4>>;
};

template <class T>
using carried = typename carriage<T>::type;

template <class T>
__device__ __forceinline__ carried<T> pack(const T& value) {
  if constexpr (cuda::std::is_same_v<carried<T>, T>) {
    return value;
  } else {
    carried<T> packed{};
    memcpy(&packed, static_cast<const void*>(__builtin_addressof(value)), sizeof(T));
    return packed;
  }
}

template <class T>
__device__ __forceinline__ T unpack(const carried<T>& packed) {
  if constexpr (cuda::std::is_same_v<carried<T>, T>) {
    return packed;
  } else {
    union unmade {
      char none;
      T value;
    } made{0};
    memcpy(static_cast<void*>(&made), &packed, sizeof(T));
    return static_cast<T&&>(made.value);
  }
}

template <class T, class Op>
struct carried_operation {
  Op* op;

  __device__ __forceinline__ carried<T> operator()(const carried<T>& left,
                                                   const carried<T>& right) const {
    T first = detail::unpack<T>(left);
    T second = detail::unpack<T>(right);
    return detail::pack(static_cast<T>((*op)(first, second)));
  }
};

/// The sum that CUB has instructions of its own for.
using number_sum = cuda::std::plus<>;

/// `op` over `carried<T>`.
template <class T, class Op>
__device__ __forceinline__ auto carry(Op& op) {
  using cuda::std::is_same_v;
  constexpr bool is_number = is_same_v<carried<T>, T>;
  if constexpr (is_number && (is_same_v<Op, plus> || is_same_v<Op, number_sum> ||
                              is_same_v<Op, cuda::std::plus<T>>))
    return number_sum{};
  else if constexpr (is_number && (is_same_v<Op, minimum> || is_same_v<Op, maximum>))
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
