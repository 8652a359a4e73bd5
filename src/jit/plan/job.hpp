#pragma once

#include <variant>

#include "jit/plan/code.hpp"
#include "jit/source/cpp_compile.hpp"
#include "jit/store/cache.hpp"
#include "jit/tools/link_job.hpp"
#include "jit/tools/nvvm.hpp"

namespace echelon::ECHELON_DETAIL {

/// One run of one tool, and the place of its result in the cache.
struct step {
  std::variant<cpp_compile, nvvm_job, link_job> work;
  cache_keys keys;
  /// Unless this is empty, the cache is neither asked nor told.
  std::string why_not_cached;
};

/// What the process had at the call.
struct call_settings {
  fs::path directory = working_directory();
  jit::cache_options cache = jit::get_cache_options();
};

/// All that a compile or a link depends on. It never changes, so it may run on any thread, and
/// later.
struct job {
  call_settings settings;
  step first;
  /// What `first` makes.
  jit::code_type type;
  architecture target;
  code_settings how;
  code_origin origin{};
  /// A link that follows, whose own job can be made only from that code.
  std::optional<jit::linker_options> link{};
  /// PTX that only goes into the cache, which may be shipped to a later GPU.
  std::optional<step> for_later_gpus{};
  /// Its kernels are to be launched.
  bool is_runnable = false;
  /// Jobs that have the same one give the same code, unless `first` says why it is not cached.
  std::string key{};
};

}  // namespace echelon::ECHELON_DETAIL
