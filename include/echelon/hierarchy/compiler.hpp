#pragma once

// Every difference between nvcc, clang, NVRTC and plain C++ compilers that the headers depend on.

#include <echelon/linkage.hpp>

#ifndef __CUDACC_RTC__
#if __cplusplus < 202002L
#error "echelon: this header needs C++20. Link echelon::echelon, or pass -std=c++20"
#endif

#include <vector_types.h>

#include <cassert>
#endif

// nvcc defines __clang__ too, when clang is its host compiler.
#if defined(__clang__) && defined(__CUDA__)
#define ECHELON_CLANG_CUDA 1
#else
#define ECHELON_CLANG_CUDA 0
#endif

// Each shape costs clang about a millisecond for each function that it instantiates, so the usual
// launch takes few steps. ECHELON_STEP marks a small one, which clang then inlines before it spends
// time on optimising it. ECHELON_APART keeps what all shapes share out of each one's code.
#if ECHELON_CLANG_CUDA
#define ECHELON_STEP __attribute__((always_inline))
#define ECHELON_APART __attribute__((noinline))
#else
#define ECHELON_STEP
#define ECHELON_APART
#endif

// ECHELON_COMMON is for a longer function that many shapes share, which is best optimised once.
#ifdef __CUDACC__
#define ECHELON_COMMON __host__ __device__
#define ECHELON_DEVICE __device__
#else
#define ECHELON_COMMON
#define ECHELON_DEVICE
#endif
#define ECHELON_HOST_DEVICE ECHELON_COMMON ECHELON_STEP

// A tile's values stay in registers only if every call on them is inlined and every loop unrolled.
#ifdef __CUDACC__
#define ECHELON_FORCED __forceinline__
#else
#define ECHELON_FORCED inline
#endif
#define ECHELON_INLINE ECHELON_COMMON ECHELON_FORCED
#define ECHELON_DEVICE_INLINE ECHELON_DEVICE ECHELON_FORCED
#ifdef __CUDA_ARCH__
#define ECHELON_UNROLL _Pragma("unroll")
#define ECHELON_ROLLED _Pragma("unroll 1")
#else
#define ECHELON_UNROLL
#define ECHELON_ROLLED
#endif

// NVRTC has the functions of C built in, and none of GCC's names for them or its attributes.
#if defined(__CUDA_ARCH__) && !ECHELON_CLANG_CUDA
#define ECHELON_MATH(name) name
#define ECHELON_MAY_ALIAS
#else
#define ECHELON_MATH(name) __builtin_##name
#define ECHELON_MAY_ALIAS [[gnu::may_alias]]
#endif

// Once a kernel has looked at a pointer's bits, NVIDIA's compilers give up read-only loads through
// it if anything might write memory. A vote or an assertion might, unless it is out of their sight.
#define ECHELON_UNSEEN inline __device__ __noinline__ __attribute__((pure))

// A level or a hierarchy whose extents are static or 0, without four constructors for each level.
#if ECHELON_CLANG_CUDA
namespace echelon::ECHELON_DETAIL {
template <unsigned long long Size>
struct zeros {
  unsigned char bytes[Size];
};
}  // namespace echelon::ECHELON_DETAIL
#define ECHELON_BLANK(type) __builtin_bit_cast(type, ::echelon::detail::zeros<sizeof(type)>{})
#else
#define ECHELON_BLANK(type) type()
#endif

// With -rdc, nvcc's host pass gives a device function's `auto` as void, and warns of the attribute.
#if defined(__NVCC__) && !defined(__CUDA_ARCH__)
#define ECHELON_DEVICE_QUERY __device__
#else
#define ECHELON_DEVICE_QUERY [[nodiscard]] ECHELON_DEVICE
#endif

// NVIDIA's compilers hide a constant of class type from device code unless it is a device variable,
// and allow no inline device variable. A module can export only inline ones, which clang accepts.
#if defined(__CUDA_ARCH__) && (defined(__NVCC__) || defined(__CUDACC_RTC__))
#define ECHELON_CONSTANT [[maybe_unused]] static constexpr __device__
#else
#define ECHELON_CONSTANT ECHELON_PER_BINARY inline constexpr
#endif

// One axis of a hardware register, by its name in PTX and in CUDA. Clang's threadIdx would be one
// more call to inline.
#if ECHELON_CLANG_CUDA
#define ECHELON_REGISTER(ptx, cuda, axis) \
  static_cast<unsigned>(__nvvm_read_ptx_sreg_##ptx##_##axis())
#else
#define ECHELON_REGISTER(ptx, cuda, axis) cuda.axis
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define ECHELON_SM_80 1
#else
#define ECHELON_SM_80 0
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define ECHELON_SM_90 1
#else
#define ECHELON_SM_90 0
#endif

// PTX 8.6 came with CUDA 12.8. Clang follows the toolkit, whose version it knows from <cuda.h>.
#if ECHELON_CLANG_CUDA
#define ECHELON_PTX_8_6 (CUDA_VERSION >= 12080)
#else
#define ECHELON_PTX_8_6 (__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208)
#endif

// Nobody passes NDEBUG to NVRTC, so there a debug build is one with the `debug` option.
#if defined(__CUDA_ARCH__) && !defined(NDEBUG) && \
    (!defined(__CUDACC_RTC__) || defined(__CUDACC_DEBUG__))
#define ECHELON_DEVICE_CHECKS 1
#define ECHELON_DEVICE_ASSERT(condition, message) assert((condition) && (message))
#else
#define ECHELON_DEVICE_CHECKS 0
#define ECHELON_DEVICE_ASSERT(condition, message) static_cast<void>(0)
#endif

// Ends the kernel as a failed assertion does, in every kind of build.
#if defined(__CUDACC_RTC__) || ECHELON_CLANG_CUDA
#define ECHELON_STOP_AT(...) __assertfail(__VA_ARGS__, sizeof(char))
#else
#define ECHELON_STOP_AT(...) __assert_fail(__VA_ARGS__)
#endif
#define ECHELON_STOP(message) ECHELON_STOP_AT(message, __FILE__, __LINE__, __func__)
