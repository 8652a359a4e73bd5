#include "jit/toolkit/library.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>

#include <atomic>
#include <echelon/error.hpp>
#include <map>
#include <mutex>

#include "driver/runtimes.hpp"
#include "jit/support/digest.hpp"
#include "jit/support/files.hpp"
#include "jit/support/lasting.hpp"
#include "support/binary.hpp"
#include "support/joined.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// Rises with each handler that `exit` runs after a use of a tool.
std::atomic<unsigned> exit_steps;

void* load_copy(const tool& original) {
  // NVRTC looks for this beside itself, where the copy has nothing, unless it is already loaded.
  const auto [major, minor] = original.version;
  dlopen((original.file.parent_path() / concat("libnvrtc-builtins.so.", major, '.', minor)).c_str(),
         RTLD_NOW);

  // It stays open, since the loader would take the next file of its number for the same library.
  const int memory = memfd_create("echelon-tool", MFD_CLOEXEC);
  const fs::path file = concat("/proc/self/fd/", memory);
  std::error_code failure;
  fs::copy_file(original.file, file, fs::copy_options::overwrite_existing, failure);
  if (void* copy = failure ? nullptr : dlopen(file.c_str(), RTLD_NOW)) return copy;
  close(memory);
  throw error(concat("cannot load a copy of ", original.file, ": ",
                     failure ? failure.message() : dlerror()));
}

}  // namespace

tool::tool(const char* product, int major, int minor, const void* inside)
    : name(concat(product, ' ', major, '.', minor)), version(major, minor) {
  std::error_code ignored;
  file = fs::weakly_canonical(binary_of(inside), ignored);
  const std::string_view build = note_of(inside, ELF_NOTE_GNU, NT_GNU_BUILD_ID);
  identity = name + ' ' + (build.empty() ? build_stamp(file) : digest(build));
}

ECHELON_JOINED library::library(const tool& original, const std::string& purpose) {
  if (purpose.empty() && !is_exiting()) return;
  static std::mutex loading;
  static lasting<std::map<std::string, void*>> copies;
  const std::scoped_lock lock(loading);
  void*& copy = (*copies)[concat(original.name, ' ', exit_steps.load(), ' ', purpose)];
  if (copy == nullptr) copy = load_copy(original);
  copy_ = copy;
}

// Any use may have made statics, and this handler runs just before their destructors.
ECHELON_JOINED library::~library() {
  std::atexit([] { ++exit_steps; });
}

ECHELON_JOINED bool is_exiting() { return exit_steps != 0; }

void* library::symbol(const char* name) const {
  if (void* found = dlsym(copy_, name)) return found;
  throw error(concat("the copy of a CUDA library lacks ", name));
}

}  // namespace echelon::ECHELON_DETAIL
