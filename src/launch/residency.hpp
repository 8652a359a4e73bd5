#pragma once

// How many blocks fit. The stream's context is current, and the kernel's limits are raised.

#include <echelon/launch/occupancy.hpp>

#include "launch/kernel_state.hpp"

namespace echelon::detail {

/// The most blocks that a cluster of this kernel can have.
int largest_cluster(const launch_request& request, const inspection& found);

occupancy_report residency(const launch_request& request, const inspection& found);

/// The resource that runs out first on one multiprocessor. A pure function.
occupancy_limit limiting_resource(const launch_request& request, const kernel_facts& kernel,
                                  const device_facts& device);

}  // namespace echelon::detail
