#pragma once

// How many blocks fit one multiprocessor, as pure functions.

#include <echelon/launch/occupancy.hpp>

#include "launch/diagnosis.hpp"

namespace echelon::ECHELON_DETAIL {

struct block_count {
  int blocks;             // 0 if the toolkit does not know the device
  occupancy_limit limit;  // the resource that runs out first
};

/// Leaves out the launch's carve-out and the kernel's barriers.
block_count calculate_blocks(const launch_request& request, const kernel_facts& kernel,
                             const device_facts& device);

/// The blocks whose shared memory fits the launch's carve-out. Nothing if that sets no limit.
std::optional<int> blocks_in_carveout(const launch_request& request, const kernel_facts& kernel,
                                      const device_facts& device);

/// The dynamic shared memory with which exactly `blocks` fit the largest carve-out.
u64 shared_bytes_for(int blocks, const kernel_facts& kernel, const device_facts& device);

}  // namespace echelon::ECHELON_DETAIL
