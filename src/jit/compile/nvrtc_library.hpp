#pragma once

#include <echelon/linkage.hpp>
#include <string>
#include <vector>

namespace echelon::ECHELON_DETAIL {

/// The NVRTC that runs a compile.
///
/// NVRTC keeps a few flags for the rest of the process. After `--restrict` it would miscompile
/// every kernel whose pointers alias, so a compile with such a flag gets a copy of the library.
class nvrtc_library {
 public:
  /// Throws if a copy is needed and cannot be loaded.
  explicit nvrtc_library(const std::vector<std::string>& flags);

  /// `linked`, or the function of that `name` in the copy.
  template <class Function>
  Function* find(Function* linked, const char* name) const {
    return copy_ == nullptr ? linked : reinterpret_cast<Function*>(symbol(name));
  }

 private:
  void* symbol(const char* name) const;

  void* copy_ = nullptr;
};

}  // namespace echelon::ECHELON_DETAIL
