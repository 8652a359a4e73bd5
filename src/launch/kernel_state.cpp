#include "launch/kernel_state.hpp"

#include <algorithm>
#include <climits>
#include <utility>

#include "driver/driver.hpp"
#include "driver/stream_scope.hpp"
#include "launch/residency.hpp"
#include "status/status.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

void kernel_state::refuse(const std::string& cause, int code) {
  if (const auto status = static_cast<CUresult>(code); is_sticky(status)) {
    throw cuda_error(
        concat("earlier work on the device failed with ", describe(status), ", so ", name(),
               " was not launched. The context stays unusable; compute-sanitizer "
               "finds the kernel at fault."),
        code);
  }
  throw launch_error(concat("cannot launch ", name(), ": ", cause, '.'), code);
}

void kernel_state::refuse_as_driver(const launch_request& request, CUresult status,
                                    bool may_declare_block) {
  if (status == CUDA_ERROR_INVALID_VALUE && may_declare_block) {
    refuse(concat("the driver refused a block of ", by(request.shape.block),
                  ". Give block_dims the kernel's __block_size__"));
  }
  refuse("the driver answered " + describe(status), status);
}

allowance& kernel_state::allowance_on(CUdevice device) {
  int count = 0;
  std::call_once(counted_, [&] {
    require(driver().device_count(&count), "count the devices");
    devices_ = std::vector<allowance>(static_cast<size_t>(count));
  });
  return devices_.at(static_cast<size_t>(device));
}

kernel_state::admission kernel_state::admit(const launch_request& request) {
  if (const fault found = find_request_fault(request)) refuse(*found);
  // The driver's own check of a cooperative grid ignores the launch's carve-out, and a grid that
  // is too large then ends the context.
  const bool recount = carveout_of(*request.options) && is_cooperative(*request.options);
  if (const allowance::limits known = everywhere_.get(); !recount && covers(known, request))
    return {known.cluster != 0, request.shape};
  return naming_failures([&]() -> admission {
    const stream_scope scope(request.stream);
    if (const auto known = allowance_on(scope.device()).get(); !recount && covers(known, request))
      return {known.cluster != 0, request.shape};
    const inspection found = inspect(request, scope.device());
    return {found.kernel.built_for >= cluster_architecture, shape_for_driver(request, found)};
  });
}

inspection kernel_state::load_on(CUdevice device) {
  const std::scoped_lock lock(raising_);
  inspection found{handle_, nullptr, device, {}, inspect_device(device)};
  found.device.multiprocessors = context_multiprocessors(found.device);
  CUresult status = found.handle == nullptr ? load(&found.handle) : CUDA_SUCCESS;
  if (status == CUDA_SUCCESS) {
    handle_ = found.handle;
    status = driver().kernel_function(&found.function, found.handle);
  }
  if (status != CUDA_SUCCESS) refuse(explain_load(status, found.device), status);
  found.kernel = inspect_kernel(found.function);
  found.kernel.built_for = std::min(found.kernel.built_for, written_for().value_or(INT_MAX));
  if (found.kernel.required_cluster[0] != 0) declares_cluster_ = true;
  return found;
}

occupancy_report kernel_state::occupancy(const launch_request& request, CUdevice device) {
  const std::scoped_lock lock(raising_);
  return residency(request, inspect(request, device));
}

inspection kernel_state::inspect(const launch_request& request, CUdevice device, CUresult code) {
  const std::scoped_lock lock(raising_);
  inspection found = load_on(device);
  const auto diagnose = [&] {
    if (const fault cause = find_resource_fault(request, found.kernel, found.device)) {
      refuse(*cause, code);
    }
  };
  diagnose();

  raise_attribute(found, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                  static_cast<int>(request.shared_bytes));
  if (const auto cluster = cluster_of(request.shape, found.kernel)) {
    if (elements(*cluster) > portable_cluster) {
      raise_attribute(found, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    }
    // The driver answers this and the next question for the limits as they are now raised.
    found.kernel.largest_cluster = largest_cluster(request, found);
    diagnose();
  }
  if (is_cooperative(*request.options)) {
    found.kernel.resident_blocks = residency(request, found).resident_blocks;
    diagnose();
  }
  // Each launch of such a kernel needs `shape_for_driver`.
  if (!found.kernel.may_declare_block) record(request, found, device);
  return found;
}

void kernel_state::record(const launch_request& request, const inspection& found, CUdevice device) {
  const kernel_facts& kernel = found.kernel;
  const bool has_clusters = kernel.built_for >= cluster_architecture;
  const allowance::limits without_opt_in{
      static_cast<u32>(kernel.most_threads),
      static_cast<u32>(std::min(kernel.dynamic_shared_allowed,
                                found.device.default_shared_per_block - kernel.static_shared)),
      has_clusters ? portable_cluster : 0};
  allowance_on(device).raise(
      {0, static_cast<u32>(request.shared_bytes),
       request.shape.clustered ? static_cast<u32>(elements(request.shape.cluster)) : 0});

  allowance::limits least{largest<u32>, largest<u32>, largest<u32>};
  bool alike = true;
  for (CUdevice other = 0; std::cmp_less(other, devices_.size()); ++other) {
    // Devices of one architecture run the same code. One with __cluster_dims__ over the portable
    // size still needs its own opt-in, which the driver's refusal brings about.
    if (architecture_of(other) == found.device.architecture)
      allowance_on(other).raise(without_opt_in);
    const allowance::limits known = allowance_on(other).get();
    alike = alike && (known.cluster != 0) == has_clusters;
    least = {std::min(least.threads, known.threads),
             std::min(least.shared_bytes, known.shared_bytes),
             std::min(least.cluster, known.cluster)};
  }
  if (alike) everywhere_.raise(least);
}

}  // namespace echelon::ECHELON_DETAIL
