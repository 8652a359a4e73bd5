#pragma once

// What only the driver can say about a launch. The stream's context is current, and the kernel's
// lock is held.

#include <echelon/launch/occupancy.hpp>

#include "launch/kernel_state.hpp"

namespace echelon::ECHELON_DETAIL {

/// Sets an attribute only to raise it, for all contexts on the device.
void raise_attribute(const inspection& found, CUfunction_attribute attribute, int value);

/// The most blocks that a cluster of this kernel can have.
int largest_cluster(const launch_request& request, const inspection& found);

occupancy_report residency(const launch_request& request, const inspection& found);

/// The request's shape, but that a kernel with `__block_size__` has its grid counted in clusters.
launch_shape shape_for_driver(const launch_request& request, const inspection& found);

}  // namespace echelon::ECHELON_DETAIL
