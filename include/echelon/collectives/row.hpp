#pragma once

// Values that one thread reads from shared memory in vectors, and combines by itself.

#include <echelon/hierarchy/arithmetic.hpp>

namespace echelon::ECHELON_DETAIL {

template <class V, u32 Size>
struct alignas(16) row {
  V at[Size];
};

/// Combines the values `First` to `Last`. Each stands for `Threads` threads, and there are only
/// `threads` in all. Small ones go in fours, which need not wait for each other.
template <u32 First, u32 Last, u32 Threads, class V, class Op>
__device__ __forceinline__ V fold(const V* values, int threads, Op op) {
  if constexpr (First == Last) {
    return values[First];
  } else {
    constexpr u32 split = Last - First < 4 || sizeof(V) > 8 ? Last : Last / 4 * 4;
    V left = detail::fold<First, split - 1, Threads>(values, threads, op);
    const V right = detail::fold<split, Last, Threads>(values, threads, op);
    if (int{split * Threads} < threads) left = op(left, right);
    return left;
  }
}

}  // namespace echelon::ECHELON_DETAIL
