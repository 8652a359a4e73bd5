#pragma once

// The `__global__` functions that run a callable. NVRTC compiles this file too.

#include <echelon/launch/entry_body.hpp>
#include <echelon/launch/shape_name.hpp>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define ECHELON_PARAMETER const
#else
/// A kernel's parameter whose address is that of parameter space, so that taking it copies nothing.
#define ECHELON_PARAMETER const __grid_constant__
#endif

namespace echelon::ECHELON_DETAIL {

#ifdef __CUDACC__

template <class... Args>
inline constexpr bool has_no_pointer = !(cuda::std::is_pointer_v<Args> || ...);

// Each has several forms, since a pack's parameters are all ECHELON_PARAMETER or none, and numbers
// and pointers give the best code without it. `StorageBytes` is in the name, so that a launch finds
// no kernel if the host and the device disagree on it.

#define ECHELON_ENTRY                                                    \
  template <class Callable, class Name, u64 StorageBytes, class... Args> \
  ECHELON_PER_BINARY __global__ void __launch_bounds__(                  \
      thread_bound<shape_named<Name>>,                                   \
      block_bound<Callable, thread_bound<shape_named<Name>> != 0>())

/// Has the parameters that a kernel written by hand would have.
ECHELON_ENTRY entry(parameter_for<Callable, Args>... args) {
  from_registers<shape_named<Name>>::template run<true, Callable>(
      detail::argument_in<Args>(args)...);
}

ECHELON_ENTRY entry_with_objects(ECHELON_PARAMETER parameter_for<Callable, Args>... args) {
  from_registers<shape_named<Name>>::template run<has_no_pointer<Args...>, Callable>(
      detail::argument_in<Args>(args)...);
}

/// The callable comes first, where its members are aligned for wide loads.
ECHELON_ENTRY stateful_entry(ECHELON_PARAMETER Callable callable, shape_named<Name> h,
                             parameter_for<Callable, Args>... args) {
  detail::run_callable<true>(h, callable, detail::argument_in<Args>(args)...);
}

ECHELON_ENTRY entry_with_own_state(Callable callable, shape_named<Name> h,
                                   parameter_for<Callable, Args>... args) {
  detail::run_callable<true>(h, callable, detail::argument_in<Args>(args)...);
}

ECHELON_ENTRY stateful_entry_with_objects(ECHELON_PARAMETER Callable callable, shape_named<Name> h,
                                          ECHELON_PARAMETER parameter_for<Callable, Args>... args) {
  detail::run_callable<has_no_pointer<Args...>>(h, callable, detail::argument_in<Args>(args)...);
}

#ifdef __NVCC__

template <class Arg>
using as_scalar = cuda::std::conditional_t<cuda::std::is_scalar_v<Arg>, Arg, bool>;

/// The first if `Arg` is a number or a pointer, else the second.
template <class Arg, class Scalar, class Other>
__host__ __device__ __forceinline__ decltype(auto) scalar_or([[maybe_unused]] const Scalar& scalar,
                                                             [[maybe_unused]] const Other& other) {
  if constexpr (cuda::std::is_scalar_v<Arg>)
    return Arg{scalar};
  else
    return other;
}

/// nvcc drops `__restrict__` from an ECHELON_PARAMETER, so here the pointers come a second time.
ECHELON_ENTRY restricted_entry_with_objects(ECHELON_PARAMETER Args... args,
                                            ECHELON_PARAMETER Callable callable,
                                            shape_named<Name> h,
                                            parameter_for<Callable, as_scalar<Args>>... scalars) {
  detail::run_callable<true>(h, callable, detail::scalar_or<Args>(scalars, args)...);
}

#endif

#undef ECHELON_ENTRY

#endif

}  // namespace echelon::ECHELON_DETAIL
