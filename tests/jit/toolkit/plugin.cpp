// A plugin that compiles in workers, for `unloading.cpp`.
#include <echelon/jit.hpp>

#include "workers.hpp"

namespace jit = echelon::jit;

/// Finishes one compile, and leaves more pending than there are workers.
extern "C" [[gnu::visibility("default")]] void compile_and_leave() {
  jit::set_default_options({.arch = "sm_90", .no_cache = true});
  jit::set_workers(2);
  jit::program("__global__ void k() {}").kernel_async("k").get();
  for (int number = 0; number < 6; ++number)
    (void)jit::program(endless_source(number)).kernel_async("k");
}
