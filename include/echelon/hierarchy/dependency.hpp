#pragma once

// The device side of `launch_options::programmatic_dependency`. Below sm_90 such a launch is an
// ordinary one, and both functions do nothing.

#include <echelon/hierarchy/compiler.hpp>

namespace echelon {

/// Waits until the kernel before this one in the stream has finished and its writes are visible.
///
/// In code for a GPU below sm_90, this and `launch_dependents` do nothing.
ECHELON_DEVICE inline void wait_for_dependency() {
#if ECHELON_SM_90
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Lets the next kernel in the stream start, once every block has called this or has finished.
ECHELON_DEVICE inline void launch_dependents() {
#if ECHELON_SM_90
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

}  // namespace echelon
