#pragma once

#include <mutex>

#include "driver/driver.hpp"
#include "jit/plan/code.hpp"

namespace echelon::ECHELON_DETAIL {

/// What copies of an `object_code` share: the code, and the driver's library once it is loaded.
class loaded_code : public std::enable_shared_from_this<loaded_code> {
 public:
  explicit loaded_code(built_code contents);
  loaded_code(const loaded_code&) = delete;
  loaded_code& operator=(const loaded_code&) = delete;
  ~loaded_code();

  /// The symbol for a name or a symbol. Throws if the code can tell that it has none, or several.
  [[nodiscard]] std::string symbol_of(std::string_view name) const;

  /// The one state of a kernel, which lives as long as this does.
  loaded_kernel& kernel(const std::string& symbol);

  /// Throws if it is only for `link`.
  void require_loadable() const;

  CUresult load(const std::string& symbol, CUkernel* kernel);

  CUresult load(CUlibrary* library);

  const built_code code;

 private:
  std::mutex mutex_;
  CUlibrary library_ = nullptr;
  const driver_api* loaded_by_ = nullptr;
  std::map<std::string, std::unique_ptr<loaded_kernel>> kernels_;
};

struct code_access {
  static jit::object_code make(std::shared_ptr<loaded_code> code,
                               std::shared_ptr<program_code> program, bool from_cache) {
    return {std::move(code), std::move(program), from_cache};
  }
  static std::shared_ptr<loaded_kernel> kernel(const jit::object_code& code,
                                               std::string_view name) {
    return code.find_kernel(name);
  }
  static const std::shared_ptr<loaded_code>& of(const jit::object_code& code) { return code.code_; }
};

}  // namespace echelon::ECHELON_DETAIL
