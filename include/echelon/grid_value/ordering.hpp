#pragma once

// The accesses by which the blocks of a grid tell each other things.

#include <echelon/tiles/bits.hpp>

#ifdef __CUDACC__

namespace echelon::ECHELON_DETAIL {

/// Tells the optimiser where an address that came in a struct leads.
template <class T>
__device__ __forceinline__ T* in_global(void* address) {
  return static_cast<T*>(__cvta_global_to_generic(__cvta_generic_to_global(address)));
}

/// A load that stays ahead of the test of whether it is needed.
template <size_t Words>
__device__ __forceinline__ words<Words> read_anyway(const words<Words>* from) {
  words<Words> got{};
  if constexpr (Words == 1)
    asm volatile("ld.u32 %0, [%1];" : "=r"(got.at[0]) : "l"(from));
  else
    asm volatile("ld.v2.u32 {%0, %1}, [%2];" : "=r"(got.at[0]), "=r"(got.at[1]) : "l"(from));
  return got;
}

// These four reach the whole GPU, and order nothing else.

__device__ __forceinline__ u32 peek(const u32* from) {
  u32 value = 0;
  asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(value) : "l"(from));
  return value;
}

__device__ __forceinline__ u64 peek(const u64* from) {
  u64 value = 0;
  asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(value) : "l"(from));
  return value;
}

__device__ __forceinline__ void post(u64* to, u64 value) {
  asm volatile("st.relaxed.gpu.u64 [%0], %1;" : : "l"(to), "l"(value));
}

__device__ __forceinline__ void count_up(u32* counter, u32 by) {
  asm volatile("red.relaxed.gpu.add.u32 [%0], %1;" : : "l"(counter), "r"(by));
}

/// Whether the caller is the last of `blocks` to arrive, and so has set the counter back to 0. It
/// then sees what the others wrote before.
__device__ __forceinline__ bool arrives_last(u32* counter, u32 blocks) {
  u32 before = 0;
  asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
               : "=r"(before)
               : "l"(counter), "r"(blocks - 1)
               : "memory");
  return before == blocks - 1;
}

}  // namespace echelon::ECHELON_DETAIL

#endif
