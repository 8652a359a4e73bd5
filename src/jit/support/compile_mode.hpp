#pragma once

#include <echelon/jit/cache.hpp>
#include <echelon/jit/compile_owner.hpp>

namespace echelon::ECHELON_DETAIL {

/// How a thread's compiles and links are run.
struct compile_mode {
  /// They go to workers where they can, and a source that was refused is not compiled again.
  bool is_parallel = false;
  /// On a thread of echelon's own, whose work ends with this. Else null.
  const compile_owner* owner = nullptr;
  /// The cache throws `cache_miss` for what it lacks.
  bool only_recalls = false;
};

compile_mode& this_compile_mode();

/// What the process had at the call, for a compile that runs later.
struct call_settings {
  std::filesystem::path directory;
  jit::cache_options cache;
};

/// Those of the compile that this thread runs. Null if it runs within its call.
const call_settings*& pinned_settings();

/// The pinned one, or the process's. Empty if that was removed.
std::filesystem::path working_directory();

}  // namespace echelon::ECHELON_DETAIL
