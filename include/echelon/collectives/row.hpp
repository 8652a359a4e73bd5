#pragma once

// Values that one thread reads from shared memory in vectors, and combines by itself.

#include <echelon/hierarchy/arithmetic.hpp>

namespace echelon::ECHELON_DETAIL {

template <class V, u32 Size>
struct alignas(16) row {
  V at[Size];
};

/// Combines the values `First` to `Last`, but none after `last`. Small ones go in fours, which need
/// not wait for each other.
template <u32 First, u32 Last, class V, class Op>
__device__ __forceinline__ V fold(const V* values, u32 last, Op op) {
  if constexpr (First == Last) {
    return values[First];
  } else {
    constexpr u32 split = Last - First < 4 || sizeof(V) > 8 ? Last : Last / 4 * 4;
    const V left = detail::fold<First, split - 1>(values, last, op);
    const V right = detail::fold<split, Last>(values, last, op);
    return split <= last ? op(left, right) : left;
  }
}

}  // namespace echelon::ECHELON_DETAIL
