#pragma once

// What a hierarchy and a callable's settings put into a kernel's declaration: its launch bounds and
// its parameters' types. NVRTC compiles this file too.

#include <echelon/hierarchy/hierarchy_dimensions.hpp>
#include <echelon/launch/parameters.hpp>

namespace echelon::ECHELON_DETAIL {

template <class H>
using block_extents =
    static_extents<typename hierarchy_traits<H>::shape_type, thread_height, block_height>;

#ifdef __CUDACC__

template <long long>
struct constant {};

template <class Callable>
concept sets_block_bound = requires { typename constant<Callable::min_blocks_per_multiprocessor>; };
template <class Callable>
concept sets_restrict = requires { typename constant<Callable::restrict_pointers>; };

struct setting_names {
  int min_blocks_per_multiprocessor;
  int restrict_pointers;
};

/// A name is ambiguous here if `Callable` has it in any form, even a private one.
template <class Callable>
struct beside_names : Callable, setting_names {};

template <class Callable>
concept misstates_setting =
    (!sets_block_bound<Callable> && !requires {
      &beside_names<Callable>::min_blocks_per_multiprocessor;
    }) || (!sets_restrict<Callable> && !requires { &beside_names<Callable>::restrict_pointers; });

template <class Callable>
ECHELON_HOST_DEVICE constexpr void check_settings() {
  if constexpr (can_be_base<Callable> && !is_wrapped_lambda<Callable>) {
    static_assert(!misstates_setting<Callable>,
                  "echelon: min_blocks_per_multiprocessor and restrict_pointers must be public, "
                  "static and constexpr");
  }
}

// The two launch bounds. The compilers take 0 for none.

template <class H>
inline constexpr u32 thread_bound =
    block_extents<H>::count == dynamic ? 0 : u32(block_extents<H>::count);

template <class Callable, bool StaticBlock>
ECHELON_HOST_DEVICE constexpr u32 block_bound() {
  detail::check_settings<Callable>();
  if constexpr (sets_block_bound<Callable>) {
    constexpr long long blocks = Callable::min_blocks_per_multiprocessor;
    static_assert(blocks >= 0 && blocks <= 32,
                  "echelon: min_blocks_per_multiprocessor is from 1 to 32, or 0 for no bound");
    static_assert(blocks == 0 || StaticBlock,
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
template <sets_restrict Callable>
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
__device__ __forceinline__ cuda::std::conditional_t<cuda::std::is_pointer_v<Arg>, Arg, Parameter&>
argument_in(Parameter& parameter) {
  return parameter;  // NOLINT(bugprone-return-const-ref-from-parameter): it is the kernel's
}

#endif

}  // namespace echelon::ECHELON_DETAIL
