#pragma once

// The floats of 16 and 8 bits. CUDA's operators take them one at a time, and the assembler does not
// put the halves of a word together again, so what a tile does often is done here in pairs.

#include <echelon/tiles/bits.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA's own, whose headers take long to compile
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
// NOLINTEND(bugprone-reserved-identifier)

namespace echelon::ECHELON_DETAIL {

template <class T>
inline constexpr bool is_float16 =
    cuda::std::is_same_v<T, __half> || cuda::std::is_same_v<T, __nv_bfloat16>;

/// These have no arithmetic of their own.
template <class T>
inline constexpr bool is_float8 =
    cuda::std::is_same_v<T, __nv_fp8_e4m3> || cuda::std::is_same_v<T, __nv_fp8_e5m2>;

/// The type that a number is summed in.
template <class T>
using widened = cuda::std::conditional_t<is_float16<T> || is_float8<T>, float, T>;

template <class T>
inline constexpr bool is_any_number = cuda::std::is_arithmetic_v<widened<T>>;

template <class T>
ECHELON_INLINE constexpr widened<T> widen(const T& value) {
  // The optimiser joins this shift with the one that took the value from its word.
  if constexpr (cuda::std::is_same_v<T, __nv_bfloat16>)
    return detail::recast<float>(detail::recast<u32>(value) << 16);
  else
    return static_cast<widened<T>>(value);
}

/// Whether `Count` values go in pairs.
template <class T, size_t Count>
inline constexpr bool goes_in_pairs = ECHELON_SM_80 && is_float16<T> && Count % 2 == 0;

/// The low or the high half of a pair, in one instruction.
template <class T>
ECHELON_INLINE float widened_half(u32 pair, u32 which) {
  if constexpr (cuda::std::is_same_v<T, __nv_bfloat16>) {
    return detail::recast<float>(which == 0 ? pair << 16 : pair & 0xffff0000);
  } else {
#ifdef __CUDA_ARCH__
    unsigned short low = 0;
    unsigned short high = 0;
    asm("mov.b32 {%0, %1}, %2;" : "=h"(low), "=h"(high) : "r"(pair));
    return static_cast<float>(detail::recast<T>(u32{which == 0 ? low : high}));
#else
    return static_cast<float>(detail::recast<T>(pair >> 16 * which));
#endif
  }
}

enum class pairwise : unsigned char { none, add, min, max };

#ifdef __CUDA_ARCH__

// NOLINTBEGIN(bugprone-branch-clone): it does not read the instructions

template <class T>
__device__ __forceinline__ u32 rounded_pair(float low, float high) {
  u32 pair = 0;
  if constexpr (cuda::std::is_same_v<T, __half>)
    asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(low), "f"(high));
  else
    asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(low), "f"(high));
  return pair;
}

template <class T, pairwise How>
__device__ __forceinline__ u32 combined_pairs(u32 left, u32 right) {
  constexpr bool is_half = cuda::std::is_same_v<T, __half>;
#define ECHELON_PAIRS(form) asm(form " %0, %0, %1;" : "+r"(left) : "r"(right))
  if constexpr (How == pairwise::add && is_half)
    ECHELON_PAIRS("add.rn.f16x2");
  else if constexpr (How == pairwise::add)  // times one, since sm_80 has no other sum of them
    asm("fma.rn.bf16x2 %0, %0, %2, %1;" : "+r"(left) : "r"(right), "r"(0x3f803f80));
  else if constexpr (How == pairwise::min && is_half)
    ECHELON_PAIRS("min.f16x2");
  else if constexpr (How == pairwise::min)
    ECHELON_PAIRS("min.bf16x2");
  else if constexpr (is_half)
    ECHELON_PAIRS("max.f16x2");
  else
    ECHELON_PAIRS("max.bf16x2");
#undef ECHELON_PAIRS
  return left;
}

// NOLINTEND(bugprone-branch-clone)

#else

template <class T>
ECHELON_DEVICE u32 rounded_pair(float low, float high);
template <class T, pairwise How>
ECHELON_DEVICE u32 combined_pairs(u32 left, u32 right);

#endif

}  // namespace echelon::ECHELON_DETAIL
