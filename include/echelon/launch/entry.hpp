#pragma once

// The `__global__` functions that run a callable. NVRTC compiles this file too.

#include <echelon/hierarchy/hierarchy_dimensions.hpp>

namespace echelon::detail {

template <class H>
using block_extents =
    static_extents<typename hierarchy_traits<H>::shape_type, thread_height, block_height>;

template <class H>
inline constexpr size_t block_threads =
    static_count_between<typename hierarchy_traits<H>::shape_type, thread_height, block_height>;

#ifdef __CUDACC__

template <size_t Extent>
__device__ void assume_axis([[maybe_unused]] u32 extent, [[maybe_unused]] u32 index) {
#ifdef __CUDA_ARCH__
  if constexpr (Extent != dynamic) {
    __builtin_assume(extent == Extent);
    __builtin_assume(index < Extent);
  }
#endif
}

// nvcc can find a requires-expression false when it names the parameters of the function around it.
template <class Callable, class... Args>
concept takes = requires(Callable& callable, Args&... args) { callable(args...); };

/// Tells the optimiser the static extents, which also helps code that reads `threadIdx` itself.
template <class H, class Callable, class... Args>
__device__ __forceinline__ void run_callable([[maybe_unused]] H h,
                                             [[maybe_unused]] Callable& callable,
                                             [[maybe_unused]] Args&... args) {
#ifdef __CUDA_ARCH__
  constexpr bool callable_takes_them = takes<Callable, H, Args...>;
  static_assert(callable_takes_them,
                "echelon: a callable needs a __device__ operator() that takes the hierarchy, then "
                "the launch's arguments");
  const coordinates<u32> extents = detail::read_launch<H>().threads_per_block;
  const coordinates<u32> index = detail::read_position<H>().thread_in_block;
  assume_axis<block_extents<H>::x>(extents.x, index.x);
  assume_axis<block_extents<H>::y>(extents.y, index.y);
  assume_axis<block_extents<H>::z>(extents.z, index.z);
  if constexpr (callable_takes_them) callable(h, args...);
#endif
}

template <class Callable, class H, class... Args>
__global__ void __launch_bounds__(block_threads<H>)
    bounded_entry(H h, Callable callable, Args... args) {
  detail::run_callable(h, callable, args...);
}

template <class Callable, class H, class... Args>
__global__ void unbounded_entry(H h, Callable callable, Args... args) {
  detail::run_callable(h, callable, args...);
}

#endif

}  // namespace echelon::detail
