#pragma once

// The `__global__` functions that run a callable. NVRTC compiles this file too.

#include <echelon/hierarchy/hierarchy_dimensions.hpp>
#include <echelon/launch/callable.hpp>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define ECHELON_PARAMETER const
#else
/// A kernel's parameter whose address is that of parameter space, so that taking it copies nothing.
#define ECHELON_PARAMETER const __grid_constant__
#endif

namespace echelon::ECHELON_DETAIL {

template <class H>
using block_extents =
    static_extents<typename hierarchy_traits<H>::shape_type, thread_height, block_height>;

template <class H>
inline constexpr size_t block_threads =
    static_count_between<typename hierarchy_traits<H>::shape_type, thread_height, block_height>;

#ifdef __CUDACC__

// The two launch bounds. The compilers take 0 for none.

template <class H>
inline constexpr u32 thread_bound = block_threads<H> == dynamic ? 0 : u32(block_threads<H>);

template <class Callable>
concept names_block_bound = requires { Callable::min_blocks_per_multiprocessor; };

template <class Callable, class H>
ECHELON_HOST_DEVICE constexpr u32 block_bound() {
  if constexpr (names_block_bound<Callable>) {
    constexpr long long blocks = Callable::min_blocks_per_multiprocessor;
    static_assert(blocks >= 0 && blocks <= 32,
                  "echelon: min_blocks_per_multiprocessor is from 1 to 32, or 0 for no bound");
    static_assert(blocks == 0 || block_threads<H> != dynamic,
                  "echelon: min_blocks_per_multiprocessor needs a static block, as in "
                  "block_dims<256>()");
    return static_cast<u32>(blocks);
  } else {
    return 0;
  }
}

// A pointer is read through the read-only cache, and ahead of stores, only if the kernel's own
// parameter is `__restrict__`. The type of an operator() does not show which of its parameters are.

template <class Callable>
inline constexpr bool restricts = false;
template <class Callable>
  requires requires { Callable::restrict_pointers; }
inline constexpr bool restricts<Callable> = Callable::restrict_pointers;

template <bool Restrict, class Arg>
struct declared {
  using type = Arg;
};
template <class T>
  requires(!cuda::std::is_function_v<T>)
struct declared<true, T*> {
  using type = T* __restrict__;
};

/// The kernel's parameter for an argument of `Callable`.
template <class Callable, class Arg>
using parameter_for = typename declared<restricts<Callable>, Arg>::type;

/// The argument that such a parameter holds.
template <class Arg, class Parameter>
__device__ __forceinline__ cuda::std::conditional_t<cuda::std::is_pointer_v<Arg>, Arg, const Arg&>
argument_in(const Parameter& parameter) {
  return parameter;
}

/// NVIDIA's compilers stop using read-only loads through a `__restrict__` pointer if it comes from
/// an ECHELON_PARAMETER and the kernel assumes anything. Without `Range`, they learn only the
/// extent.
template <size_t Extent, bool Range>
__device__ void assume_axis([[maybe_unused]] u32 extent, [[maybe_unused]] u32 index) {
#ifdef __CUDA_ARCH__
  if constexpr (Extent != dynamic && Range) {
    __builtin_assume(extent == Extent);
    __builtin_assume(index < Extent);
  } else if constexpr (Extent != dynamic) {
    if (extent != Extent) __builtin_unreachable();
    if (index >= Extent) __builtin_unreachable();
  }
#endif
}

/// Tells the optimiser the static extents, which also helps code that reads `threadIdx` itself.
template <bool Range = true, class H, class Callable, class... Args>
__device__ __forceinline__ void run_callable([[maybe_unused]] const H& h,
                                             [[maybe_unused]] Callable& callable,
                                             [[maybe_unused]] const Args&... args) {
#ifdef __CUDA_ARCH__
  const coordinates<u32> extents = detail::read_launch<H>().threads_per_block;
  const coordinates<u32> index = detail::read_position<H>().thread_in_block;
  assume_axis<block_extents<H>::x, Range>(extents.x, index.x);
  assume_axis<block_extents<H>::y, Range>(extents.y, index.y);
  assume_axis<block_extents<H>::z, Range>(extents.z, index.z);
  detail::call(cuda::std::index_sequence_for<Args...>{}, callable, handed<H, false>(h).get(),
               args...);
#endif
}

template <bool Range, class H, class Callable, class... Args>
__device__ __forceinline__ void run_passed([[maybe_unused]] const H& h,
                                           [[maybe_unused]] const Callable& callable,
                                           [[maybe_unused]] const Args&... args) {
#ifdef __CUDA_ARCH__
  constexpr bool in_place = takes<const Callable&, H&, Args&...> && !may_be_mutable<Callable>;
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

template <class H>
struct from_registers;

template <class... Dims>
struct from_registers<hierarchy_dimensions<thread_level, Dims...>> {
  using H = hierarchy_dimensions<thread_level, Dims...>;
  static constexpr bool possible = (is_in_registers<Dims> && ...);

  template <class Level>
  __device__ __forceinline__ static coordinates<u32> extents() {
    const running_launch launch = detail::read_launch<H>();
    if (height<Level> == block_height) return launch.threads_per_block;
    if (height<Level> == cluster_height) return launch.blocks_per_cluster;
    return has_level<cluster_level, H> ? launch.clusters_per_grid : launch.blocks_per_grid;
  }

  __device__ __forceinline__ static H read() {
    return H(
        extents_traits<typename Dims::extents_type>::make(extents<typename Dims::level_type>())...);
  }
};

/// Whether a kernel can know the callable and the hierarchy without being passed them.
template <class Callable, class H>
inline constexpr bool is_stateless =
    cuda::std::is_empty_v<Callable> && cuda::std::is_trivially_copyable_v<Callable> &&
    !is_wrapped_lambda<Callable> && from_registers<H>::possible;

template <bool Range, class Callable, class H, class... Args>
__device__ __forceinline__ void run_stateless(const Args&... args) {
  alignas(Callable) unsigned char nothing[sizeof(Callable)] = {};
  detail::run_callable<Range>(from_registers<H>::read(), reinterpret_cast<Callable&>(nothing),
                              args...);
}

template <class... Args>
inline constexpr bool has_no_pointer = !(cuda::std::is_pointer_v<Args> || ...);

// Each has two forms, since a pack's parameters are all ECHELON_PARAMETER or none, and numbers and
// pointers give the best code without it.

#define ECHELON_ENTRY                                                   \
  template <class Callable, class H, class... Args>                     \
  ECHELON_PER_BINARY __global__ void __launch_bounds__(thread_bound<H>, \
                                                       block_bound<Callable, H>())

/// Has the parameters that a kernel written by hand would have.
ECHELON_ENTRY entry(parameter_for<Callable, Args>... args) {
  detail::run_stateless<true, Callable, H>(detail::argument_in<Args>(args)...);
}

ECHELON_ENTRY entry_with_objects(ECHELON_PARAMETER parameter_for<Callable, Args>... args) {
  detail::run_stateless<has_no_pointer<Args...>, Callable, H>(detail::argument_in<Args>(args)...);
}

/// The callable comes first, where its members are aligned for wide loads.
ECHELON_ENTRY stateful_entry(ECHELON_PARAMETER Callable callable, H h,
                             parameter_for<Callable, Args>... args) {
  detail::run_passed<true>(h, callable, detail::argument_in<Args>(args)...);
}

ECHELON_ENTRY stateful_entry_with_objects(ECHELON_PARAMETER Callable callable, H h,
                                          ECHELON_PARAMETER parameter_for<Callable, Args>... args) {
  detail::run_passed<has_no_pointer<Args...>>(h, callable, detail::argument_in<Args>(args)...);
}

#undef ECHELON_ENTRY

#endif

}  // namespace echelon::ECHELON_DETAIL
