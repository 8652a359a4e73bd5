#include "jit/compile/nvrtc_library.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <echelon/error.hpp>
#include <map>
#include <mutex>

#include "jit/compile/toolkit.hpp"
#include "jit/support/files.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

void* load_copy(const std::string& flags) {
  const toolkit& nvrtc = loaded_toolkit();
  // NVRTC looks for this beside itself, where the copy has nothing, unless it is already loaded.
  const std::string builtins = concat("libnvrtc-builtins.so.", nvrtc.major, '.', nvrtc.minor);
  dlopen((nvrtc.library.parent_path() / builtins).c_str(), RTLD_NOW);

  // It stays open, since the loader would take the next file of its number for the same library.
  const int memory = memfd_create("libnvrtc.so", MFD_CLOEXEC);
  const fs::path file = concat("/proc/self/fd/", memory);
  std::error_code failure;
  fs::copy_file(nvrtc.library, file, fs::copy_options::overwrite_existing, failure);
  if (void* copy = failure ? nullptr : dlopen(file.c_str(), RTLD_NOW)) return copy;
  close(memory);
  throw error(concat("cannot load the copy of ", nvrtc.library, " that", flags,
                     " needs: ", failure ? failure.message() : dlerror()));
}

}  // namespace

nvrtc_library::nvrtc_library(const std::vector<std::string>& flags) {
  std::string kept;
  for (const std::string& flag : flags) {
    if (flag == "--restrict" || flag == "--optimization-info=inline") kept += ' ' + flag;
  }
  if (kept.empty()) return;
  static std::mutex loading;
  static std::map<std::string, void*> copies;
  const std::scoped_lock lock(loading);
  if (!copies.contains(kept)) copies.emplace(kept, load_copy(kept));
  copy_ = copies.at(kept);
}

void* nvrtc_library::symbol(const char* name) const { return dlsym(copy_, name); }

}  // namespace echelon::ECHELON_DETAIL
