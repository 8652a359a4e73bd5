// A program for deployed.cmake. It says how each use of the toolkit went.
#include <cstdio>
#include <echelon/jit.hpp>

namespace jit = echelon::jit;

namespace {

jit::object_code compiled(jit::code_type form) {
  return jit::program("#include <cstdint>\n__global__ void k(uint8_t* x) { *x = 1; }",
                      {.arch = "sm_90"})
      .compile(form);
}

void report(const char* name, auto make) {
  try {
    std::printf("%s: %s\n", name, make().from_cache() ? "hit" : "built");
  } catch (const echelon::error& failure) {
    std::printf("%s: %s\n", name, failure.what());
  }
}

}  // namespace

int main() {
  using enum jit::code_type;
  report("compile", [] { return compiled(cubin); });
  report("chosen", [] { return jit::link({compiled(ltoir)}, {.linker = jit::linker::nvjitlink}); });
  report("default", [] { return jit::link({compiled(ltoir)}); });
  report("ir", [] { return jit::program::from_nvvm_ir("", {.arch = "sm_90"}).compile(ptx); });
}
