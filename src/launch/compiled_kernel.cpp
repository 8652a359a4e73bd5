// Kernels that were compiled into the program.

#include "driver/driver.hpp"
#include "launch/kernel_state.hpp"
#include "support/append_only_map.hpp"
#include "support/binary.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace echelon::detail {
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
  CUresult load(CUkernel* kernel) override { return driver().symbol_kernel(kernel, symbol_); }

  const void* symbol_;
  const char* callable_;
};

using registry = append_only_map<const void*, compiled_state, 10>;

/// Never destroyed, so that the destructors of other statics can still launch.
union immortal_registry {
  registry by_symbol{};
  ~immortal_registry() {}  // NOLINT(modernize-use-equals-default): that would be deleted
};

constinit immortal_registry compiled_kernels;

}  // namespace

kernel_state& compiled_kernel(const void* symbol, const char* callable) {
  const auto hash = reinterpret_cast<std::uintptr_t>(symbol);
  if (compiled_state* found = compiled_kernels.by_symbol.find(symbol, hash)) return *found;
  return compiled_kernels.by_symbol.insert(symbol, hash, symbol, callable);
}

}  // namespace echelon::detail
