// Kernels that were compiled into the program.

#include <driver_types.h>

#include "driver/driver.hpp"
#include "launch/kernel_state.hpp"
#include "support/append_only_map.hpp"
#include "support/binary.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

class compiled_state final : public kernel_state {
 public:
  compiled_state(const void* symbol, const char* callable) : symbol_(symbol), callable_(callable) {}

  std::string name() override {
    if (callable_ != nullptr) return type_in_signature(callable_);
    try {
      CUkernel kernel = nullptr;
      const char* symbol = nullptr;
      require(load(&kernel), "load the kernel");
      require(driver().kernel_name(&symbol, kernel), "name the kernel");
      return describe_symbol(symbol).name;
    } catch (const cuda_error&) {
      // Only the driver knows the name, and the error at hand matters more than this one.
      return "a __global__ function";
    }
  }

  std::string fingerprint() override {
    return concat(name(), ' ', build_stamp(binary_of(symbol_)));
  }

 private:
  CUresult load(CUkernel* kernel) override {
    const CUresult status = driver().symbol_kernel(kernel, symbol_, echelon_find_kernel);
    const kernel_finder finder =
        status == CUDA_SUCCESS || in_this_binary(symbol_) ? nullptr : finder_of(symbol_);
    return finder == nullptr ? status : driver().symbol_kernel(kernel, symbol_, finder);
  }

  std::string explain_load(CUresult status, const device_facts& device) override {
    const bool is_unknown = status == CUDA_ERROR_NOT_FOUND ||
                            static_cast<int>(status) == cudaErrorInvalidDeviceFunction;
    if (callable_ == nullptr || !is_unknown) return explain_load_failure(status, device);
    return "the device code lacks the kernel that the host expects. Keep its shared_storage, and "
           "the launch itself, the same whatever __CUDA_ARCH__ is";
  }

  const void* symbol_;
  const char* callable_;
};

struct registry {
  append_only_map<const void*, compiled_state, 10> by_symbol;
  /// Another binary may be unloaded while this one stays, and a new kernel get the same address.
  append_only_map<std::pair<const void*, u64>, compiled_state, 6> by_symbol_and_unloads;
};

/// Never destroyed, so that the destructors of other statics can still launch.
union immortal_registry {
  registry all{};
  ~immortal_registry() {}  // NOLINT(modernize-use-equals-default): that would be deleted
};

constinit immortal_registry compiled_kernels;

[[gnu::noinline]] kernel_state& new_or_foreign_kernel(const void* symbol, const char* callable) {
  const auto hash = reinterpret_cast<std::uintptr_t>(symbol);
  auto& [own, foreign] = compiled_kernels.all;
  const std::pair key(symbol, u64{unload_count()});
  if (compiled_state* found = foreign.find(key, hash)) return *found;
  return in_this_binary(symbol) ? own.insert(symbol, hash, symbol, callable)
                                : foreign.insert(key, hash, symbol, callable);
}

}  // namespace

kernel_state& compiled_kernel(const void* symbol, const char* callable) {
  const auto hash = reinterpret_cast<std::uintptr_t>(symbol);
  if (compiled_state* found = compiled_kernels.all.by_symbol.find(symbol, hash)) [[likely]]
    return *found;
  return new_or_foreign_kernel(symbol, callable);
}

}  // namespace echelon::ECHELON_DETAIL
