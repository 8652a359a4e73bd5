#include "launch/calculator.hpp"

// A conda environment names the toolkit's folder with -I, so this is no system header there.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
#include <cuda_occupancy.h>
#pragma GCC diagnostic pop

#include <algorithm>

namespace echelon::ECHELON_DETAIL {
namespace {

/// Shared memory is handed out in these on every device that has clusters.
constexpr u64 shared_granule = 128;

cudaOccDeviceProp properties_of(const device_facts& device) {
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
  return gpu;
}

std::optional<cudaOccResult> calculate(const launch_request& request, const kernel_facts& kernel,
                                       const device_facts& device, int carveout) {
  const cudaOccDeviceProp gpu = properties_of(device);
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = kernel.most_threads;
  function.numRegs = kernel.registers;
  function.sharedSizeBytes = static_cast<size_t>(kernel.static_shared);
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = request.shared_bytes;

  cudaOccDeviceState state;
  state.carveoutConfig = carveout;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &gpu, &function, &state,
                                              static_cast<int>(elements(request.shape.block)),
                                              request.shared_bytes) != CUDA_OCC_SUCCESS) {
    return {};
  }
  return result;
}

occupancy_limit limit_among(unsigned factors) {
  // In a tie the hardware's own caps come first, since saving the other resource would not help.
  if ((factors & OCC_LIMIT_WARPS) != 0) return occupancy_limit::threads;
  if ((factors & OCC_LIMIT_BLOCKS) != 0) return occupancy_limit::blocks;
  if ((factors & OCC_LIMIT_REGISTERS) != 0) return occupancy_limit::registers;
  if ((factors & OCC_LIMIT_SHARED_MEMORY) != 0) return occupancy_limit::shared_memory;
  return occupancy_limit::unknown;
}

/// The toolkit's calculator gives a lower bound. Hopper's driver counts the blocks whose own bytes
/// fit the share that was asked for, and then takes a carve-out that has their reserve too.
std::optional<int> blocks_on_hopper(u64 own_bytes, int percent, const device_facts& device) {
  if (own_bytes == 0) return {};
  const auto most = static_cast<u64>(device.shared_per_multiprocessor);
  const u64 own = divide_up(own_bytes, shared_granule) * shared_granule;
  const u64 each = own + static_cast<u64>(device.reserved_shared_per_block);
  const u64 share = most * static_cast<u64>(percent) / 100;
  auto carveout = static_cast<size_t>(std::min(std::max({share, share / own * each, each}), most));
  const cudaOccDeviceProp gpu = properties_of(device);
  cudaOccAlignUpShmemSizeVoltaPlus(&carveout, &gpu);
  return static_cast<int>(carveout / each);
}

}  // namespace

block_count calculate_blocks(const launch_request& request, const kernel_facts& kernel,
                             const device_facts& device) {
  const auto result = calculate(request, kernel, device, kernel.carveout);
  if (!result) return {0, occupancy_limit::unknown};
  return {result->activeBlocksPerMultiprocessor, limit_among(result->limitingFactors)};
}

std::optional<int> blocks_in_carveout(const launch_request& request, const kernel_facts& kernel,
                                      const device_facts& device) {
  const std::optional<int> percent = carveout_of(*request.options);
  if (!percent) return {};
  if (device.architecture == 90) {
    return blocks_on_hopper(request.shared_bytes + static_cast<u64>(kernel.static_shared), *percent,
                            device);
  }
  // On a device that the toolkit does not know, only one block is sure to fit.
  const auto result = calculate(request, kernel, device, *percent);
  return result ? result->blockLimitSharedMem : 1;
}

u64 shared_bytes_for(int blocks, const kernel_facts& kernel, const device_facts& device) {
  const auto each = static_cast<u64>(device.shared_per_multiprocessor / blocks -
                                     device.reserved_shared_per_block);
  return each / shared_granule * shared_granule - static_cast<u64>(kernel.static_shared);
}

}  // namespace echelon::ECHELON_DETAIL
