#include "launch/residency.hpp"

#include <algorithm>

#include "driver/driver.hpp"
#include "launch/calculator.hpp"
#include "launch/driver_launch.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

constexpr const char* purpose = "work out the occupancy";

/// One cluster with no options, which is all that the driver's cluster queries look at.
launch_request one_cluster(const launch_request& request, coordinates<u64> cluster) {
  return {request.stream,
          {cluster, cluster, request.shape.block, true},
          &no_options,
          request.shared_bytes};
}

}  // namespace

void raise_attribute(const inspection& found, CUfunction_attribute attribute, int value) {
  const driver_api& api = driver();
  constexpr const char* raising = "raise the kernel's limits";
  int now = 0;
  require(api.kernel_attribute(&now, attribute, found.handle, found.ordinal), raising);
  if (now < value)
    require(api.set_kernel_attribute(attribute, value, found.handle, found.ordinal), raising);
  // A value that the program set on this context's function outranks the kernel's.
  require(api.function_attribute(&now, attribute, found.function), raising);
  if (now < value) require(api.set_function_attribute(found.function, attribute, value), raising);
}

int largest_cluster(const launch_request& request, const inspection& found) {
  const auto required = cluster_of({{}, {}, {}, false}, found.kernel);
  const driver_launch launch(one_cluster(request, required.value_or(coordinates<u64>{1, 1, 1})),
                             false);
  int blocks = 0;
  require(driver().largest_cluster(&blocks, found.function, launch.config()), purpose);
  return blocks;
}

occupancy_report residency(const launch_request& request, const inspection& found) {
  const auto threads = static_cast<int>(elements(request.shape.block));
  const block_count calculated = calculate_blocks(request, found.kernel, found.device);
  occupancy_report report{0, 0, found.device.multiprocessors, calculated.limit};
  int& blocks = report.blocks_per_multiprocessor;
  require(driver().active_blocks(&blocks, found.function, threads, request.shared_bytes), purpose);
  // The driver has no attribute for a kernel's barriers, the one resource that the count leaves
  // out.
  if (blocks < calculated.blocks && found.device.architecture >= cluster_architecture)
    report.limited_by = occupancy_limit::barriers;

  // The driver's answers ignore a launch's carve-out.
  const std::optional<int> in_carveout = blocks_in_carveout(request, found.kernel, found.device);
  const bool carved = in_carveout && *in_carveout < blocks;
  if (carved) {
    blocks = *in_carveout;
    report.limited_by = occupancy_limit::shared_memory;
  }
  report.resident_blocks = blocks * report.multiprocessors;

  if (const auto cluster = cluster_of(request.shape, found.kernel)) {
    launch_request question = one_cluster(request, *cluster);
    if (carved) {
      question.shared_bytes = shared_bytes_for(blocks, found.kernel, found.device);
      raise_attribute(found, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                      static_cast<int>(question.shared_bytes));
    }
    int clusters = 0;
    require(driver().active_clusters(&clusters, found.function,
                                     driver_launch(question, false).config()),
            purpose);
    const int size = static_cast<int>(elements(*cluster));
    const int in_clusters = std::min(clusters, report.resident_blocks / size) * size;
    if (in_clusters < report.resident_blocks) report.limited_by = occupancy_limit::clusters;
    report.resident_blocks = in_clusters;
  }
  return report;
}

launch_shape shape_for_driver(const launch_request& request, const inspection& found) {
  const launch_shape& shape = request.shape;
  const auto cluster = cluster_of(shape, found.kernel);
  if (!found.kernel.may_declare_block || !cluster) return shape;
  // No attribute tells. But a grid of 1 is whole clusters only if it counts them.
  launch_request question = one_cluster(request, {1, 1, 1});
  question.shape.clustered = false;
  int clusters = 0;
  const CUresult status =
      driver().active_clusters(&clusters, found.function, driver_launch(question, false).config());
  if (status == CUDA_ERROR_INVALID_CLUSTER_SIZE) return shape;
  return {{shape.grid.x / cluster->x, shape.grid.y / cluster->y, shape.grid.z / cluster->z},
          {1, 1, 1},
          shape.block,
          false};
}

}  // namespace echelon::ECHELON_DETAIL
