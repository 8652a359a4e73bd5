#pragma once

// What a kernel does before it calls a callable: it gets the hierarchy, and tells the optimiser of
// it. NVRTC compiles this file too.

#include <echelon/launch/callable.hpp>
#include <echelon/launch/declaration.hpp>

#ifdef __CUDACC__

namespace echelon::ECHELON_DETAIL {

/// NVIDIA's compilers stop using read-only loads through a `__restrict__` pointer if the kernel
/// assumes anything, and the pointer comes from an ECHELON_PARAMETER or a tile looks at its bits.
/// Without `Range`, they learn only the extent.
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

/// Tells the optimiser the static extents, which also helps code that reads `threadIdx` itself.
template <bool Range>
__device__ __forceinline__ void assume_block([[maybe_unused]] size_t x, [[maybe_unused]] size_t y,
                                             [[maybe_unused]] size_t z) {
#ifdef __CUDA_ARCH__
#define ECHELON_ASSUME(axis)                                       \
  assume_axis<Range>(axis, ECHELON_REGISTER(ntid, blockDim, axis), \
                     ECHELON_REGISTER(tid, threadIdx, axis))
  ECHELON_ASSUME(x);
  ECHELON_ASSUME(y);
  ECHELON_ASSUME(z);
#undef ECHELON_ASSUME
#endif
}

/// The index arithmetic of a block of several axes gains more from the ranges than a tile's loads
/// do from being read-only.
template <class Callable, class Threads>
inline constexpr bool suits_ranges =
    ECHELON_CLANG_CUDA || !restricts<cuda::std::remove_const_t<Callable>> || Threads::y != 1 ||
    Threads::z != 1;

template <bool Range = true, class H, class Callable, class... Args>
__device__ __forceinline__ void run_callable([[maybe_unused]] const H& h,
                                             [[maybe_unused]] Callable& callable,
                                             [[maybe_unused]] const Args&... args) {
#ifdef __CUDA_ARCH__
  using threads = block_extents<H>;
  detail::assume_block<Range && suits_ranges<Callable, threads>>(threads::x, threads::y,
                                                                 threads::z);
  detail::call(supplied_to<Callable, H, Args...>{}, cuda::std::index_sequence_for<Args...>{},
               callable, handed<H, false>(h).get(), args...);
#endif
}

template <class Callable, class H, class... Args, class... Storage>
ECHELON_DEVICE constexpr bool stays_in_place(tag_list<Storage...>) {
  return never_changes<Callable, H, Storage..., Args...>;
}

template <bool Range, class H, class Callable, class... Args>
__device__ __forceinline__ void run_passed([[maybe_unused]] const H& h,
                                           [[maybe_unused]] const Callable& callable,
                                           [[maybe_unused]] const Args&... args) {
#ifdef __CUDA_ARCH__
  constexpr bool in_place =
      detail::stays_in_place<Callable, H, Args...>(supplied_to<Callable, H, Args...>{});
  detail::run_callable<Range>(h, handed<Callable, in_place>(callable).get(), args...);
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

  template <bool Range, class Callable, class... Args>
  __device__ __forceinline__ static void run([[maybe_unused]] const Args&... args) {
#ifdef __CUDA_ARCH__
    alignas(Callable) unsigned char nothing[sizeof(Callable)] = {};
    H h = ECHELON_BLANK(H);
    (detail::read_level<hierarchy_traits<H>::template has<cluster_level>>(
         static_cast<slot<typename Dims::level_type, Dims>*>(&h)),
     ...);
    using threads = block_extents<H>;
    detail::assume_block<Range && suits_ranges<Callable, threads>>(threads::x, threads::y,
                                                                   threads::z);
    detail::call(supplied_to<Callable, H, Args...>{}, cuda::std::index_sequence_for<Args...>{},
                 reinterpret_cast<Callable&>(nothing), h, args...);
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
