#include "launch/residency.hpp"

#include <cuda_occupancy.h>

#include "driver/driver.hpp"
#include "launch/driver_launch.hpp"

namespace echelon::detail {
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

int largest_cluster(const launch_request& request, const inspection& found) {
  const auto required = cluster_of({{}, {}, {}, false}, found.kernel);
  const driver_launch launch(one_cluster(request, required.value_or(coordinates<u64>{1, 1, 1})),
                             false);
  int blocks = 0;
  require(driver().largest_cluster(&blocks, found.function, launch.config()), purpose);
  return blocks;
}

occupancy_report residency(const launch_request& request, const inspection& found) {
  occupancy_report report{0, 0, found.device.multiprocessors,
                          limiting_resource(request, found.kernel, found.device)};
  require(
      driver().active_blocks(&report.blocks_per_multiprocessor, found.function,
                             static_cast<int>(elements(request.shape.block)), request.shared_bytes),
      purpose);
  report.resident_blocks = report.blocks_per_multiprocessor * report.multiprocessors;

  if (const auto cluster = cluster_of(request.shape, found.kernel)) {
    const driver_launch launch(one_cluster(request, *cluster), false);
    int clusters = 0;
    require(driver().active_clusters(&clusters, found.function, launch.config()), purpose);
    const int in_clusters = clusters * static_cast<int>(elements(*cluster));
    if (in_clusters < report.resident_blocks) report.limited_by = occupancy_limit::clusters;
    report.resident_blocks = in_clusters;
  }
  return report;
}

occupancy_limit limiting_resource(const launch_request& request, const kernel_facts& kernel,
                                  const device_facts& device) {
  cudaOccDeviceProp gpu;
  gpu.computeMajor = device.architecture / 10;
  gpu.computeMinor = device.architecture % 10;
  gpu.maxThreadsPerBlock = max_block_threads;
  gpu.maxThreadsPerMultiprocessor = device.threads_per_multiprocessor;
  gpu.regsPerBlock = device.registers_per_block;
  gpu.regsPerMultiprocessor = device.registers_per_multiprocessor;
  gpu.warpSize = threads_per_warp;
  gpu.sharedMemPerBlock = static_cast<size_t>(device.default_shared_per_block);
  gpu.sharedMemPerMultiprocessor = static_cast<size_t>(device.shared_per_multiprocessor);
  gpu.numSms = device.multiprocessors;
  gpu.sharedMemPerBlockOptin = static_cast<size_t>(device.most_shared_per_block);
  gpu.reservedSharedMemPerBlock = static_cast<size_t>(device.reserved_shared_per_block);

  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = kernel.most_threads;
  function.numRegs = kernel.registers;
  function.sharedSizeBytes = static_cast<size_t>(kernel.static_shared);
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = request.shared_bytes;

  const cudaOccDeviceState state;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &gpu, &function, &state,
                                              static_cast<int>(elements(request.shape.block)),
                                              request.shared_bytes) != CUDA_OCC_SUCCESS) {
    return occupancy_limit::unknown;
  }
  // In a tie the hardware's own caps come first, since saving the other resource would not help.
  if ((result.limitingFactors & OCC_LIMIT_WARPS) != 0) return occupancy_limit::threads;
  if ((result.limitingFactors & OCC_LIMIT_BLOCKS) != 0) return occupancy_limit::blocks;
  if ((result.limitingFactors & OCC_LIMIT_REGISTERS) != 0) return occupancy_limit::registers;
  if ((result.limitingFactors & OCC_LIMIT_SHARED_MEMORY) != 0)
    return occupancy_limit::shared_memory;
  return occupancy_limit::unknown;
}

}  // namespace echelon::detail
