#pragma once

// What the entry point that `program::specialize` generates needs. Only NVRTC compiles this file.

#include <echelon/hierarchy.hpp>
#include <echelon/jit/layout.hpp>
#include <echelon/launch/entry.hpp>
#include <echelon/local_accessor.hpp>

#ifdef __CUDACC_RTC__

/// Never launched. Its symbol tells the host, which cannot see the functor, how much to reserve. A
/// kernel's symbol outlasts the cache and every kind of link.
template <unsigned long long Bytes>
__global__ void echelon_shared_storage() {}

namespace echelon::ECHELON_DETAIL {

template <class Callable, class H, class... Args>
__device__ __forceinline__ void run_specialized(const H& h, const Args&... args) {
  constexpr u64 bytes = storage_bytes<supplied_to<Callable, H, Args...>>;
  if constexpr (bytes != 0) static_cast<void>(&echelon_shared_storage<bytes>);
  Callable callable{};
  detail::run_callable(h, callable, args...);
}

}  // namespace echelon::ECHELON_DETAIL

#endif
