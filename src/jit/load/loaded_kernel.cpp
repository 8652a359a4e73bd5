#include "jit/load/loaded_kernel.hpp"

#include "driver/stream_scope.hpp"
#include "jit/load/argument_check.hpp"
#include "jit/load/loaded_code.hpp"
#include "jit/source/type_names.hpp"
#include "jit/support/digest.hpp"
#include "jit/support/fork_guard.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

std::vector<size_t> parameter_sizes(CUkernel kernel, size_t most) {
  std::vector<size_t> sizes;
  while (sizes.size() < most) {
    size_t offset = 0;
    size_t size = 0;
    const CUresult status = driver().kernel_parameter(kernel, sizes.size(), &offset, &size);
    if (status == CUDA_ERROR_INVALID_VALUE) break;
    require(status, "read the kernel's parameters");
    sizes.push_back(size);
  }
  return sizes;
}

}  // namespace

loaded_kernel* loaded_kernel::made(bool may_skip) {
  const auto settle = [&](std::shared_ptr<loaded_kernel> found) {
    const guarded_lock lock(mutex_);
    if (!made_) made_ = std::move(found);
    return made_.get();
  };
  loaded_kernel* const known = settle(nullptr);
  return known != nullptr ? known : settle(make_(may_skip));
}

void loaded_kernel::declare(std::vector<std::string> types) {
  const guarded_lock lock(mutex_);
  declared_ = std::move(types);
}

bool is_awaited(loaded_kernel& kernel) { return kernel.real(true) == nullptr; }

std::string loaded_kernel::name() { return describe_symbol(symbol_).name; }

std::string loaded_kernel::fingerprint() {
  return concat(symbol_, ' ', digest(code_->code.made->bytes));
}

std::string loaded_kernel::recipe() { return code_->code.recipe; }

std::shared_ptr<const void> loaded_kernel::owner() { return code_->shared_from_this(); }

CUresult loaded_kernel::load(CUkernel* kernel) { return code_->load(symbol_, kernel); }

std::optional<int> loaded_kernel::written_for() { return code_->code.settings.written_for; }

std::string loaded_kernel::explain_load(CUresult status, const device_facts& device) {
  const image_facts& facts = code_->code.facts;
  if (int version = 0; status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION && !facts.version.empty() &&
                       driver().version(&version) == CUDA_SUCCESS) {
    return concat("its PTX is version ", facts.version,
                  ", which is newer than the driver, which supports CUDA ", version / 1000, '.',
                  version % 1000 / 10, ". Compile to a cubin, or update the driver");
  }
  if (status == CUDA_ERROR_NOT_FOUND)
    return concat("the code has no kernel with the symbol ", symbol_);
  if (facts.target && facts.target->number != device.architecture &&
      status != CUDA_ERROR_OUT_OF_MEMORY &&
      (status == CUDA_ERROR_NO_BINARY_FOR_GPU || facts.target->number > device.architecture)) {
    return concat("it has no code for ", device.name, ", which is sm_", device.architecture,
                  ", only for ", facts.target->name(),
                  ". Set arch to the device's, or leave it unset. A kernel for a target such as "
                  "compute_80 also runs on later GPUs");
  }
  if (const std::string advice =
          code_->code.type == jit::code_type::ptx ? suffix_advice(code_->code.made->bytes) : "";
      status == CUDA_ERROR_INVALID_PTX && !advice.empty())
    return "the driver refuses its PTX." + advice.substr(0, advice.size() - 1);
  return explain_load_failure(status, device);
}

checked_call loaded_kernel::check_afresh(CUstream stream, type_list types, u64 variant,
                                         bool offers_hierarchy, std::optional<type_list> for_list) {
  const type_list signature = for_list.value_or(type_list());
  parameter_facts parameters{.sizes = {},
                             .types = describe_symbol(symbol_).parameters,
                             .forms = "",
                             .are_stated = !offers_hierarchy || !signature.empty(),
                             .are_for_list = for_list.has_value()};
  if (const guarded_lock lock(mutex_); !declared_.empty()) {
    parameters.types = declared_;
    parameters.are_declared = true;
  }
  if (parameters.types.empty()) {
    for (const type_description& stated : signature)
      parameters.types.push_back(demangle(stated.type->name()));
  }
  const text_map& forms = code_->code.parameter_forms();
  if (forms.contains(symbol_)) parameters.forms = forms.at(symbol_);
  for (std::string& type : parameters.types) type = portable_name(type);
  const bool takes_hierarchy = offers_hierarchy && parameters.starts_with_hierarchy();
  if (offers_hierarchy && !takes_hierarchy) types = types.subspan(1);

  // The driver shows the end of the parameters by refusing one more, which compute-sanitizer
  // reports as an error. So that is not asked when the symbol already agrees with the call.
  const bool count_agrees = symbol_.starts_with("_Z") && parameters.types.size() == types.size();
  naming_failures([&] {
    const stream_scope scope(stream);
    load_on(scope.device());
    parameters.sizes = parameter_sizes(handle(), count_agrees ? types.size() : SIZE_MAX);
  });
  const size_t skipped = takes_hierarchy ? 1 : 0;
  if (const fault found = find_argument_fault(parameters, types, variant, skipped)) refuse(*found);
  std::string conversions = conversions_for(parameters, types, skipped);
  if (conversions.empty()) return {this, takes_hierarchy};
  const guarded_lock lock(mutex_);
  return {this, takes_hierarchy, conversions_.emplace_front(std::move(conversions)).c_str()};
}

checked_call check_call(loaded_kernel& kernel, const launch_request& request, type_list types,
                        u64 variant, bool offers_hierarchy) {
  return kernel.check(request.stream, types, variant, offers_hierarchy);
}

checked_call check_list(loaded_kernel& kernel, const launch_request& request, type_list hierarchy,
                        const jit::arguments& list, type_list signature) {
  return kernel.check(request.stream, hierarchy, list, signature);
}

CUkernel native_kernel(loaded_kernel& given) {
  loaded_kernel& kernel = *given.real();
  if (kernel.handle() != nullptr) return kernel.handle();
  const stream_scope scope(CU_STREAM_LEGACY);
  return kernel.load_on(scope.device()).handle;
}

}  // namespace echelon::ECHELON_DETAIL
