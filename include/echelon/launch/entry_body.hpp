#pragma once

// What a kernel does before it calls a callable: it gets the hierarchy, and tells the optimiser of
// it. NVRTC compiles this file too.

#include <echelon/launch/callable.hpp>

#ifdef __CUDACC__

namespace echelon::ECHELON_DETAIL {

/// Without `Range`, NVIDIA's compilers learn only the extent.
template <bool Range>
__device__ __forceinline__ void assume_axis([[maybe_unused]] size_t known,
                                            [[maybe_unused]] u32 extent,
                                            [[maybe_unused]] u32 index) {
#ifdef __CUDA_ARCH__
  if (known == dynamic) return;
  if constexpr (Range) {
    __builtin_assume(extent == static_cast<u32>(known));
    __builtin_assume(index < static_cast<u32>(known));
  } else {
    if (extent != static_cast<u32>(known)) __builtin_unreachable();
    if (index >= static_cast<u32>(known)) __builtin_unreachable();
  }
#endif
}

/// Tells the optimiser the static extents, which also helps code that reads `threadIdx` itself, and
/// calls the callable. `Plain` is false if a pointer comes from an ECHELON_PARAMETER.
template <bool Plain = true, class H, class Own, class... Given>
__device__ __forceinline__ void run_callable([[maybe_unused]] H& h, [[maybe_unused]] Own& callable,
                                             [[maybe_unused]] Given&&... args) {
#ifdef __CUDA_ARCH__
  using threads = block_extents<H>;
  using Callable = cuda::std::remove_const_t<Own>;
  // Once a kernel assumes anything, NVIDIA's compilers give up read-only loads through such a
  // pointer, or through one whose bits a tile looks at. A block of several axes gains more from the
  // ranges than from those loads.
  constexpr bool range =
      Plain && (ECHELON_CLANG_CUDA || !restricts<Callable> || threads::y != 1 || threads::z != 1);
#define ECHELON_ASSUME(axis)                                                \
  assume_axis<range>(threads::axis, ECHELON_REGISTER(ntid, blockDim, axis), \
                     ECHELON_REGISTER(tid, threadIdx, axis))
  ECHELON_ASSUME(x);
  ECHELON_ASSUME(y);
  ECHELON_ASSUME(z);
#undef ECHELON_ASSUME
  call_of<Callable, H, cuda::std::remove_cvref_t<Given>...>::run(callable, h, args...);
#endif
}

template <class Dims>
inline constexpr bool is_in_registers = false;
template <class Level, size_t... Extents>
inline constexpr bool
    is_in_registers<level_dimensions<Level, cuda::std::extents<u32, Extents...>>> =
        height<Level> == block_height || height<Level> == cluster_height ||
        height<Level> == grid_height;

/// Fills in a level's dynamic extents, if it has any.
template <bool Clustered, class Level, class Dims>
__device__ void read_level(slot<Level, Dims, false>* holder) {
  const running_launch launch = detail::read_launch<Dims>();
  holder->value = extents_traits<typename Dims::extents_type>::make(
      height<Level> == block_height     ? launch.threads_per_block
      : height<Level> == cluster_height ? launch.blocks_per_cluster
      : Clustered                       ? launch.clusters_per_grid
                                        : launch.blocks_per_grid);
}

template <bool Clustered>
__device__ __forceinline__ void read_level(const void*) {}

template <class H>
struct from_registers;

template <class... Dims>
struct from_registers<hierarchy_dimensions<thread_level, Dims...>> {
  using H = hierarchy_dimensions<thread_level, Dims...>;
  static constexpr bool possible = (is_in_registers<Dims> && ...);

  template <bool Plain, class Callable, class... Given>
  __device__ __forceinline__ static void run([[maybe_unused]] Given&&... args) {
#ifdef __CUDA_ARCH__
    alignas(Callable) unsigned char nothing[sizeof(Callable)] = {};
    H h = ECHELON_BLANK(H);
    (detail::read_level<hierarchy_traits<H>::template has<cluster_level>>(
         static_cast<slot<typename Dims::level_type, Dims>*>(&h)),
     ...);
    detail::run_callable<Plain>(h, reinterpret_cast<Callable&>(nothing), args...);
#endif
  }
};

/// Whether a kernel can know the callable and the hierarchy without being passed them.
template <class Callable, class H>
inline constexpr bool is_stateless =
    cuda::std::is_empty_v<Callable> && cuda::std::is_trivially_copyable_v<Callable> &&
    !is_wrapped_lambda<Callable> && from_registers<H>::possible;

}  // namespace echelon::ECHELON_DETAIL

#endif
