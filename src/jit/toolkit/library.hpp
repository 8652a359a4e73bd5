#pragma once

#include <echelon/linkage.hpp>
#include <filesystem>
#include <string>

namespace echelon::ECHELON_DETAIL {

/// One of the toolkit's libraries, as the program has loaded it.
struct tool {
  /// `inside` is any address in the library.
  tool(const char* product, int major, int minor, const void* inside);

  /// As in "NVRTC 13.0".
  std::string name;
  std::pair<int, int> version;
  std::filesystem::path file;
  /// Changes with any other build of the library, but not with its folder or its date.
  std::string identity;
};

/// The instance of a tool that serves one compile or link. It is the program's own, or else a copy:
/// - NVRTC keeps a few flags for good. After `--restrict` it would miscompile every kernel whose
///   pointers alias.
/// - nvJitLink stays locked after it has refused a cubin.
/// - Both tools make statics as they run, which `exit` destroys before the program's older ones.
class library {
 public:
  /// Callers with one `purpose` share a copy, and an empty one asks for none. Throws if a copy is
  /// needed and cannot be loaded.
  library(const tool& original, const std::string& purpose);
  library(const library&) = delete;
  library& operator=(const library&) = delete;
  ~library();

  /// `linked`, or the function of that `name` in the copy.
  template <class Function>
  Function* find(Function* linked, const char* name) const {
    return copy_ == nullptr ? linked : reinterpret_cast<Function*>(symbol(name));
  }

 private:
  void* symbol(const char* name) const;

  void* copy_ = nullptr;
};

/// Whether `exit` may have destroyed a static of a tool.
bool is_exiting();

}  // namespace echelon::ECHELON_DETAIL
