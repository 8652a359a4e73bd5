#include <echelon/local_accessor/layout.hpp>

#include "launch/diagnosis.hpp"
#include "status/status.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

u64 round_up(u64 value, u64 step) { return divide_up(value, step) * step; }

/// Registers go to each thread in eights, and to a block's warps in fours.
u64 registers_needed(u64 threads, const kernel_facts& kernel) {
  return round_up(threads, u64{4} * threads_per_warp) *
         round_up(static_cast<u64>(kernel.registers), 8);
}

fault find_thread_fault(u64 threads, const kernel_facts& kernel, const device_facts& device) {
  const auto most = static_cast<u64>(kernel.most_threads);
  if (threads <= most) return {};
  if (registers_needed(most + 1, kernel) <= static_cast<u64>(device.registers_per_block)) {
    return concat(threads, " threads per block are more than its launch bounds allow. Use at most ",
                  most, " threads, or raise __launch_bounds__");
  }
  const u64 needed = registers_needed(threads, kernel);
  const bool rounded = needed != threads * static_cast<u64>(kernel.registers);
  return concat(threads, " threads per block need ", needed, " registers (", kernel.registers,
                " each", rounded ? ", rounded up as the hardware allocates them" : "", "), but ",
                device.name, " has ", device.registers_per_block, " per block. Use at most ", most,
                " threads, or make the block static so the compiler can budget for it");
}

fault find_shared_fault(const launch_request& request, const kernel_facts& kernel,
                        const device_facts& device) {
  const u64 bytes = request.shared_bytes;
  const int room = device.most_shared_per_block - kernel.static_shared;
  if (bytes <= static_cast<u64>(room)) return {};
  const bool has_storage = request.storage_bytes != 0;
  return concat("it needs ", bytes == shared_layout::overflow ? "at least " : "", bytes,
                " bytes of dynamic shared memory per block",
                has_storage ? concat(" (", request.storage_bytes, " for its shared_storage)") : "",
                " beside ", kernel.static_shared, " static, but ", device.name, " has ",
                device.most_shared_per_block, ". Keep ", has_storage ? "shared_storage, " : "",
                "accessors and shared_bytes within ", room, " bytes");
}

std::optional<coordinates<u64>> required_cluster(const kernel_facts& kernel) {
  const auto [x, y, z] = kernel.required_cluster;
  if (x == 0) return {};
  return {{static_cast<u64>(x), static_cast<u64>(y), static_cast<u64>(z)}};
}

fault find_cluster_fault(const launch_shape& shape, const kernel_facts& kernel,
                         const device_facts& device) {
  const auto cluster = cluster_of(shape, kernel);
  if (!cluster) return {};
  if (device.architecture < cluster_architecture) {
    return concat("a cluster of ", by(*cluster), " needs sm_90, but ", device.name, " is sm_",
                  device.architecture, ". Leave the cluster level out");
  }
  if (kernel.built_for < cluster_architecture) {
    return concat("a cluster of ", by(*cluster),
                  " needs code built for sm_90, but this is built for sm_", kernel.built_for,
                  ". Add sm_", device.architecture,
                  " to the build's architectures (for run-time code, set arch), or leave the "
                  "cluster level out");
  }
  const char* declared =
      kernel.may_declare_block ? "its declared cluster extents" : "its __cluster_dims__";
  if (const auto required = required_cluster(kernel); required && *required != *cluster) {
    return concat("the cluster is ", by(*cluster), ", but ", declared, " are ", by(*required),
                  ". Make cluster_dims agree with them");
  }
  if (shape.grid.x % cluster->x != 0 || shape.grid.y % cluster->y != 0 ||
      shape.grid.z % cluster->z != 0) {
    return concat("a grid of ", by(shape.grid), " blocks is no multiple of ", declared, ", ",
                  by(*cluster), ". Add that cluster_dims level, so that the grid counts clusters");
  }
  if (kernel.largest_cluster && elements(*cluster) > static_cast<u64>(*kernel.largest_cluster)) {
    return concat("a cluster of ", by(*cluster), " has ", elements(*cluster), " blocks, but ",
                  device.name, " fits at most ", *kernel.largest_cluster,
                  " of these in one. Use a smaller cluster");
  }
  return {};
}

fault find_cooperative_fault(const launch_shape& shape, const kernel_facts& kernel,
                             const device_facts& device) {
  if (!device.cooperative) {
    return concat(device.name, " has no cooperative launch. Split the kernel where the grid waits");
  }
  if (kernel.resident_blocks && elements(shape.grid) > static_cast<u64>(*kernel.resident_blocks)) {
    return concat(
        "a cooperative grid of ", elements(shape.grid), " blocks must all run at once, but ",
        device.name, " holds ", *kernel.resident_blocks,
        " blocks of this kernel. Size the grid with cover(n).resident(), or with fill_device");
  }
  return {};
}

}  // namespace

std::optional<coordinates<u64>> cluster_of(const launch_shape& shape, const kernel_facts& kernel) {
  return shape.clustered ? shape.cluster : required_cluster(kernel);
}

fault find_resource_fault(const launch_request& request, const kernel_facts& kernel,
                          const device_facts& device) {
  if (fault found = find_thread_fault(elements(request.shape.block), kernel, device)) return found;
  if (fault found = find_shared_fault(request, kernel, device)) return found;
  if (fault found = find_cluster_fault(request.shape, kernel, device)) return found;
  if (kernel.may_declare_block && elements(request.shape.block) == 1) {
    // The driver refuses any other block that differs, and takes this one for "as declared".
    return "the block is 1x1x1, but the kernel has a __block_size__. Give block_dims that size";
  }
  if (!is_cooperative(*request.options)) return {};
  return find_cooperative_fault(request.shape, kernel, device);
}

bool is_sticky(CUresult status) {
  switch (status) {
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
#if CUDA_VERSION >= 12080
    case CUDA_ERROR_CONTAINED:
    case CUDA_ERROR_TENSOR_MEMORY_LEAK:
#endif
    case CUDA_ERROR_EXTERNAL_DEVICE: return true;
    default: return false;
  }
}

std::string explain_load_failure(CUresult status, const device_facts& device) {
  if (static_cast<int>(status) == cudaErrorInvalidDeviceFunction) {
    return "no CUDA runtime within reach knows it. If it is a __global__ function of a library "
           "that "
           "does not link this release of echelon, launch it there, or give both binaries the "
           "shared CUDA runtime";
  }
  switch (status) {
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
      return concat("it has no code for ", device.name, ", which is sm_", device.architecture,
                    ". Build it for that architecture");
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return concat("its PTX is newer than the driver. Build machine code for sm_",
                    device.architecture, ", or update the driver");
    default: return "it failed to load: " + describe(status);
  }
}

}  // namespace echelon::ECHELON_DETAIL
