#pragma once

#include <echelon/launch/launch.hpp>

namespace echelon {

/// What the compiler made of a kernel.
struct kernel_report {
  /// For each thread.
  int registers;
  /// For each thread: its stack, spilled registers, and arrays that are indexed at run time.
  int local_bytes;
  /// For each block: its `__shared__` variables. Accessors and `shared_storage` are not among them.
  int static_shared_bytes;
  /// The largest block that its registers and launch bounds allow.
  int max_threads;
};

namespace ECHELON_DETAIL {

kernel_report report_of(kernel_state& kernel, const launch_request& request);

}  // namespace ECHELON_DETAIL

/// Describes the kernel that `launch` would run on the stream's device, even if it would refuse the
/// launch as too large. The grid is optional.
template <any_config Config, class Kernel, class... Args>
[[nodiscard]] ECHELON_PER_BINARY kernel_report inspect(any_stream stream, const Config& config,
                                                       const Kernel& kernel, Args&&... args) {
  return detail::carry_out(detail::question<detail::report_of>{stream.handle}, config, kernel,
                           static_cast<Args&&>(args)...);
}

}  // namespace echelon
