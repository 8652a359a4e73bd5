#pragma once

#include <mutex>

#include "driver/driver.hpp"
#include "jit/cache/cache.hpp"
#include "jit/code/image.hpp"

namespace echelon::ECHELON_DETAIL {

/// What copies of an `object_code` share: the code, and the driver's library once it is loaded.
class loaded_code {
 public:
  /// `target` is the architecture that echelon built it for, if it did.
  loaded_code(jit::code_type form, std::shared_ptr<const artifact> contents,
              std::optional<architecture> target);
  loaded_code(const loaded_code&) = delete;
  loaded_code& operator=(const loaded_code&) = delete;
  ~loaded_code();

  /// The symbol for a name or a symbol. Throws if the code can tell that it has none, or several.
  [[nodiscard]] std::string symbol_of(std::string_view name) const;

  /// The one state of a kernel, which lives as long as this does.
  loaded_kernel& kernel(const std::string& symbol);

  CUresult load(const std::string& symbol, CUkernel* kernel);

  const jit::code_type type;
  const std::shared_ptr<const artifact> made;
  const image_facts facts;

 private:
  std::mutex mutex_;
  CUlibrary library_ = nullptr;
  decltype(driver_api::unload_library) unload_ = nullptr;
  std::map<std::string, std::unique_ptr<loaded_kernel>> kernels_;
};

struct code_access {
  static jit::object_code make(std::shared_ptr<loaded_code> code, bool from_cache) {
    return {std::move(code), from_cache};
  }
  static const std::shared_ptr<loaded_code>& of(const jit::object_code& code) { return code.code_; }
};

}  // namespace echelon::ECHELON_DETAIL
