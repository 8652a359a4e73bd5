#include "driver/facts.hpp"

#include "driver/driver.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

int read(CUdevice device, CUdevice_attribute attribute) {
  int value = 0;
  require(driver().device_attribute(&value, attribute, device), "read the device's limits");
  return value;
}

int read(CUfunction function, CUfunction_attribute attribute) {
  int value = 0;
  require(driver().function_attribute(&value, attribute, function), "read the kernel's attributes");
  return value;
}

}  // namespace

int architecture_of(CUdevice device) {
  return 10 * read(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         read(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

device_facts inspect_device(CUdevice device) {
  std::array<char, 256> name{};
  require(driver().device_name(name.data(), name.size() - 1, device), "read the device's name");
  const auto get = [&](CUdevice_attribute attribute) { return read(device, attribute); };
  return {
      .name = name.data(),
      .architecture = architecture_of(device),
      .multiprocessors = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .threads_per_multiprocessor = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      .registers_per_block = get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
      .registers_per_multiprocessor = get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
      .default_shared_per_block = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
      .most_shared_per_block = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .reserved_shared_per_block = get(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK),
      .shared_per_multiprocessor = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
      .cooperative = get(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) != 0,
  };
}

int context_multiprocessors(const device_facts& device) {
  CUcontext context = nullptr;
  CUdevResource resource{};
  require(driver().current_context(&context), "find the current context");
  // A device that cannot have green contexts does not answer.
  return driver().context_resource(context, &resource, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS
             ? static_cast<int>(resource.sm.smCount)
             : device.multiprocessors;
}

kernel_facts inspect_kernel(CUfunction function) {
  const auto get = [&](CUfunction_attribute attribute) { return read(function, attribute); };
  return {
      .most_threads = get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .registers = get(CU_FUNC_ATTRIBUTE_NUM_REGS),
      .static_shared = get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
      .dynamic_shared_allowed = get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES),
      .built_for = get(CU_FUNC_ATTRIBUTE_PTX_VERSION),
      .local_bytes = get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
      .carveout = get(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT),
      .required_cluster = {get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                           get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                           get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)},
      .may_declare_block = get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH) != 0 &&
                           get(CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET) == 0,
      .largest_cluster = std::nullopt,
      .resident_blocks = std::nullopt,
  };
}

}  // namespace echelon::ECHELON_DETAIL
