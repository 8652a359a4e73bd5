#pragma once

// NVRTC compiles this file too.

#include <echelon/launch/link.hpp>

#ifdef __CUDACC_RTC__
// The driver has it, and NVRTC lacks only its declaration.
extern "C" __device__ __cudart_builtin__ void cudaGraphSetConditional(unsigned long long, unsigned);
#endif

namespace echelon {
namespace ECHELON_DETAIL {

class recording;

struct condition_link {
  /// A launch that takes it clears its source, which no other linked argument lacks.
  link start;
  /// The number of the run that made it, and 0 once a launch of that run has taken it.
  unsigned long long run = ~0ULL;
  /// Its place among that run's conditions. The kernel gets CUDA's handle instead, or `idle`.
  unsigned long long handle = 0;
  const recording* owner = nullptr;

  /// For one that no loop or branch tests, and that therefore has no handle.
  static constexpr unsigned long long idle = ~0ULL;
};

}  // namespace ECHELON_DETAIL

/// Decides on the device whether a body of a graph runs. `graph::recorder::condition` makes one,
/// and a launch of the same run takes it as an argument.
///
/// A launch on a stream refuses it. In a struct or a lambda's capture, it does not compile or its
/// `set` stops the kernel. A run-time source includes `<echelon/graph.hpp>` for it.
class condition {
 public:
  using echelon_link = void;

  /// No condition, which a launch, a loop and a branch refuse.
  constexpr condition() = default;

#ifdef __CUDACC__
  /// Gives it the value that its loop or branch next tests. One thread of a kernel calls this.
  __device__ __forceinline__ void set([[maybe_unused]] bool value) const {
#ifdef __CUDA_ARCH__
    if (link_.run != 0)
      ECHELON_STOP("echelon: a condition works only as an argument of a launch on its recorder");
    else if (link_.handle != detail::condition_link::idle)
      cudaGraphSetConditional(link_.handle, value ? 1 : 0);
#endif
  }
#endif

 private:
  friend detail::recording;

  detail::condition_link link_;
};

}  // namespace echelon
