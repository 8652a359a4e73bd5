#include "jit/load/loaded_code.hpp"

#include <iomanip>

#include "jit/load/dropped_libraries.hpp"
#include "jit/load/loaded_kernel.hpp"
#include "jit/source/symbols.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

loaded_code::loaded_code(built_code contents) : code(std::move(contents)) {}

loaded_code::~loaded_code() {
  if (library_ != nullptr) drop_library(*loaded_by_, library_);
}

std::string loaded_code::symbol_of(std::string_view name) const {
  if (const auto found = code.made->lowered_names.find(name);
      found != code.made->lowered_names.end())
    return found->second;
  if (name.find('\0') != std::string_view::npos) throw error("a kernel's name holds a NUL byte");
  if (code.type == jit::code_type::fatbin) return std::string(name);
  const std::vector<std::string> kernels = code.facts.kernels.value_or(std::vector<std::string>());
  const std::vector<std::string> found = symbols_named(name, kernels);
  if (found.size() == 1) return found.front();
  if (!found.empty()) {
    throw error(concat("several kernels are named ", std::quoted(name), ": ", listing(found),
                       ". Give the symbol, or a signature to program::kernel"));
  }
  throw error(concat("this ", name_of(code.type), " has nothing named ", std::quoted(name),
                     ". Give the name to compile.",
                     code.facts.kernels ? " Its kernels are: " + listing(kernels) : ""));
}

loaded_kernel& loaded_code::kernel(const std::string& symbol) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<loaded_kernel>& state = kernels_[symbol];
  if (!state) state = std::make_unique<loaded_kernel>(*this, symbol);
  return *state;
}

void loaded_code::require_loadable() const {
  using enum jit::code_type;
  if (code.type != ptx && code.type != cubin && code.type != fatbin)
    throw error(
        concat("the driver cannot load this ", name_of(code.type), ". Give it to link first"));
}

CUresult loaded_code::load(CUlibrary* library) {
  const std::scoped_lock lock(mutex_);
  if (library_ == nullptr) {
    const driver_api& api = driver();
    unload_dropped(api);
    const CUresult status = api.load_library(library, code.made->bytes.c_str(), nullptr, nullptr, 0,
                                             nullptr, nullptr, 0);
    if (status != CUDA_SUCCESS) return status;
    library_ = *library;
    loaded_by_ = &api;
  }
  *library = library_;
  return CUDA_SUCCESS;
}

CUresult loaded_code::load(const std::string& symbol, CUkernel* kernel) {
  CUlibrary library = nullptr;
  const CUresult status = load(&library);
  return status != CUDA_SUCCESS ? status : driver().library_kernel(kernel, library, symbol.c_str());
}

}  // namespace echelon::ECHELON_DETAIL
