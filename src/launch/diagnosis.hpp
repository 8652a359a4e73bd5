#pragma once

// Why a launch cannot run, as pure functions. Each answer gives the quantity, its value, the limit
// and the way out. No answer means that no cause is known.

#include <echelon/launch/request.hpp>
#include <optional>
#include <string>

#include "driver/facts.hpp"

namespace echelon::ECHELON_DETAIL {

using fault = std::optional<std::string>;

/// Clusters and programmatic dependencies need code built for this architecture or a later one.
inline constexpr int cluster_architecture = 90;

/// The largest cluster that needs no opt-in.
inline constexpr u32 portable_cluster = 8;

// An option, however it is given: typed, or as a raw attribute.
bool is_cooperative(const launch_options& options);
bool starts_early(const launch_options& options);
std::optional<int> carveout_of(const launch_options& options);

/// Whether `status` is left by a fault on the device, and comes back from every later call.
bool is_sticky(CUresult status);

/// What no kernel could launch with, on any device.
fault find_request_fault(const launch_request& request);

/// A quick test that leaves `find_request_fault` nothing to find but the block's size in threads.
inline bool is_ordinary(const launch_request& request) {
  const auto& [grid, cluster, block, clustered] = request.shape;
  return ((block.x - 1) | (block.y - 1)) < max_block_threads && block.z - 1 < max_block_z &&
         ((cluster.x - 1) | (cluster.y - 1) | (cluster.z - 1)) < max_grid_yz &&
         grid.x <= max_grid_x && (grid.y | grid.z) <= max_grid_yz &&
         (!request.has_attributes ||
          (!request.options->shared_carveout && request.options->attributes.empty()));
}

/// What this kernel cannot launch with on this device. The request has no fault of its own.
fault find_resource_fault(const launch_request& request, const kernel_facts& kernel,
                          const device_facts& device);

/// The cause of a failure to load a kernel: a known one, else the driver's own words.
std::string explain_load_failure(CUresult status, const device_facts& device);

/// The cluster that the hardware will form: the hierarchy's, else the kernel's `__cluster_dims__`.
std::optional<coordinates<u64>> cluster_of(const launch_shape& shape, const kernel_facts& kernel);

/// For extents that `find_request_fault` accepts, which cannot overflow.
inline u64 elements(coordinates<u64> extents) { return extents.x * extents.y * extents.z; }

}  // namespace echelon::ECHELON_DETAIL
