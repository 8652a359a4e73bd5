#pragma once

// The accesses by which the blocks of a grid tell each other things. All are to global memory.

#include <echelon/tiles/bits.hpp>

#ifdef __CUDACC__

namespace echelon::ECHELON_DETAIL {

/// Tells the optimiser where an address that came in a struct leads.
template <class T>
__device__ __forceinline__ T* in_global(void* address) {
  return static_cast<T*>(__cvta_global_to_generic(__cvta_generic_to_global(address)));
}

#define ECHELON_AT(address) "l"(__cvta_generic_to_global(address))

/// A load of 16 bytes that stays ahead of the test of whether it is needed.
__device__ __forceinline__ words<4> read_anyway(const void* from) {
  words<4> got{};
  asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(got.at[0]), "=r"(got.at[1]), "=r"(got.at[2]), "=r"(got.at[3])
               : ECHELON_AT(from));
  return got;
}

// These reach the whole GPU, and order nothing else. Each number is read or written as a whole.

__device__ __forceinline__ u32 peek(const u32* from) {
  u32 value = 0;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : ECHELON_AT(from));
  return value;
}

__device__ __forceinline__ u64 peek(const u64* from) {
  u64 value = 0;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : ECHELON_AT(from));
  return value;
}

__device__ __forceinline__ void peek(const u64* from, u64& first, u64& second) {
  asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
               : "=l"(first), "=l"(second)
               : ECHELON_AT(from));
}

__device__ __forceinline__ void post(u64* to, u64 first, u64 second) {
  asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};"
               :
               : ECHELON_AT(to), "l"(first), "l"(second));
}

__device__ __forceinline__ void post(u64* to, u64 value) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : ECHELON_AT(to), "l"(value));
}

__device__ __forceinline__ void count_up(u32* counter, u32 by) {
  asm volatile("red.relaxed.gpu.global.add.u32 [%0], %1;" : : ECHELON_AT(counter), "r"(by));
}

/// Whether the caller is the last of `blocks` to arrive, and so has set the counter back to 0. It
/// then sees what the others wrote before.
__device__ __forceinline__ bool arrives_last(u32* counter, u32 blocks) {
  u32 before = 0;
  asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
               : "=r"(before)
               : ECHELON_AT(counter), "r"(blocks - 1)
               : "memory");
  return before == blocks - 1;
}

#undef ECHELON_AT

}  // namespace echelon::ECHELON_DETAIL

#endif
