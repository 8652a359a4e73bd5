#include "launch/kernel_state.hpp"

#include <algorithm>
#include <utility>

#include "driver/driver.hpp"
#include "driver/stream_scope.hpp"
#include "launch/residency.hpp"
#include "support/text.hpp"

namespace echelon::detail {
namespace {

/// Sets an attribute only to raise it, for all contexts on the device.
void raise_attribute(CUkernel kernel, CUfunction function, CUdevice device,
                     CUfunction_attribute attribute, int value) {
  const driver_api& api = driver();
  constexpr const char* purpose = "raise the kernel's limits";
  int now = 0;
  require(api.kernel_attribute(&now, attribute, kernel, device), purpose);
  if (now < value) require(api.set_kernel_attribute(attribute, value, kernel, device), purpose);
  // A value that the program set on this context's function outranks the kernel's.
  require(api.function_attribute(&now, attribute, function), purpose);
  if (now < value) require(api.set_function_attribute(function, attribute, value), purpose);
}

}  // namespace

void kernel_state::refuse(const std::string& cause, int code) {
  throw launch_error(concat("cannot launch ", name(), ": ", cause, '.'), code);
}

allowance& kernel_state::allowance_on(CUdevice device) {
  int count = 0;
  std::call_once(counted_, [&] {
    require(driver().device_count(&count), "count the devices");
    devices_ = std::vector<allowance>(static_cast<size_t>(count));
  });
  return devices_.at(static_cast<size_t>(device));
}

allowance::limits kernel_state::admit_slowly(const launch_request& request) {
  if (const fault found = find_request_fault(request)) refuse(*found);
  if (const allowance::limits known = everywhere_.get(); covers(known, request)) return known;
  return naming_failures([&] {
    const stream_scope scope(request.stream);
    const allowance& known = allowance_on(scope.device());
    if (!covers(known.get(), request)) inspect(request, scope.device());
    return known.get();
  });
}

inspection kernel_state::load_on(CUdevice device) {
  inspection found;
  found.device = inspect_device(device);
  CUkernel kernel = handle_;
  CUresult status = kernel == nullptr ? load(&kernel) : CUDA_SUCCESS;
  if (status == CUDA_SUCCESS) {
    handle_ = kernel;
    status = driver().kernel_function(&found.function, kernel);
  }
  if (status != CUDA_SUCCESS) refuse(explain_load(status, found.device), status);
  found.kernel = inspect_kernel(found.function);
  return found;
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

  raise_attribute(handle_, found.function, device, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                  static_cast<int>(request.shared_bytes));
  if (const auto cluster = cluster_of(request.shape, found.kernel)) {
    if (elements(*cluster) > portable_cluster) {
      raise_attribute(handle_, found.function, device,
                      CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    }
    // The driver answers this and the next question for the limits as they are now raised.
    found.kernel.largest_cluster = largest_cluster(request, found);
    diagnose();
  }
  if (request.options->cooperative.value_or(false)) {
    found.kernel.resident_blocks = residency(request, found).resident_blocks;
    diagnose();
  }
  record(request, found, device);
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

}  // namespace echelon::detail
