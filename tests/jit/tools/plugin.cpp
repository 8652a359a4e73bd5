// A plugin that compiles in workers, for `unloading.cpp`.
#include <echelon/jit.hpp>

#include "workers.hpp"

namespace jit = echelon::jit;

/// Leaves more compiles pending than there are workers. With `finishes_one`, they are not its
/// first.
extern "C" [[gnu::visibility("default")]] void compile_and_leave(bool finishes_one) {
  jit::set_default_options({.arch = "sm_90", .no_cache = true});
  jit::set_workers(2);
  if (finishes_one) jit::program("__global__ void k() {}").kernel_async("k").get();
  for (int number = 0; number < 3; ++number) {
    const jit::program program(endless_source(number));
    (void)program.kernel_async("k");
    (void)program.specialize("f").compile_async(echelon::block_dims(32));
  }
}

/// Adds shapes to a template of the program's: one that is done, one that fails and one that is
/// pending.
extern "C" [[gnu::visibility("default")]] void add_shapes(const jit::kernel_template<>& theirs) {
  for (const int n : {1, 13, 2}) {
    const auto future = theirs(jit::type<int>, n).compile_async(echelon::block_dims(32));
    if (n != 2) future.wait();
  }
}
