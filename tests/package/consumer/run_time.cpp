// Compiles an embedded kernel, which needs echelon's headers and the toolkit's but no GPU.
#include <future>
#include <memory>

#include "kernel_source.embedded.hpp"

#ifdef INCLUDE_ECHELON
#include <echelon/jit.hpp>
#else
import echelon.jit;
#endif

int main() try {
  const echelon::jit::program program(kernel_source, {.arch = "sm_90", .no_cache = true});
  unsigned* out = nullptr;
  const auto code = program.specialize("number").compile_async(echelon::block_dims(64), out);
  return code.get().bytes().empty() ? 1 : 0;
} catch (const echelon::error&) {
  return 1;
}
