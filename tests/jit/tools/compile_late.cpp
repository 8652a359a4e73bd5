// Compiles and links in main, and again in the destructors of two statics that are older than all
// of echelon's and of the tools'.
#include <cstdio>
#include <cstdlib>
#include <echelon/jit.hpp>

namespace {

namespace jit = echelon::jit;

void use_everything() try {
  const jit::program program(R"(#include <vector_types.h>
    __global__ void k(int* x) { *x = VALUE; }
    struct functor { __device__ void operator()(auto) const {} };)");
  program.specialize("functor").compile(echelon::block_dims(32));
  (void)jit::link({program.compile(jit::code_type::ltoir)}).kernel("k");
} catch (const std::exception& failure) {
  std::fputs(failure.what(), stderr);
  std::_Exit(1);
}

struct last_user {
  ~last_user() { use_everything(); }
};

const last_user first;
const last_user second;

}  // namespace

int main() try {
  jit::set_cache_options({.enabled = false});
  jit::set_default_options({.arch = "sm_90", .define_macro = {"VALUE=1"}});
  use_everything();
} catch (...) {
  return 1;
}
