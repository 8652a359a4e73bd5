// A kernel template, compiled at run time with options and launched from plain C++.
#include "common.hpp"

#ifdef ECHELON_IMPORT
// [import]
import echelon.jit;
// [end]
#else
#include <echelon/jit.hpp>
#endif

// [import]
namespace ec = echelon;
namespace jit = echelon::jit;

constexpr auto source = R"(
template <class T>
__global__ void scale(T* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= FACTOR;
})";

void triple(cudaStream_t stream, float* x, int n) {
  const jit::program program(source, {.define_macro = {"FACTOR=3"}, .max_register_count = 64});
  const auto scale = program.kernel<void(float*, int)>("scale<float>");
  ec::launch(stream, ec::block_dims<256>() & ec::cover(n), scale, x, n);
}
// [end]

int main() try {
  // [options]
  const jit::program_options typed{.define_macro = {"N=4"}, .fma = false};
  const auto paired = jit::program_options::from({{"define_macro", "N=4"}, {"fmad", "false"}});
  const auto parsed = jit::program_options::parse("-DN=4 --fmad=false");
  const std::vector<std::string> flags = typed.to_flags(jit::backend::nvrtc);
  // [end]
  if (typed != paired || typed != parsed || flags.size() != 2)
    return common::verdict("options", false);
  if (common::gpu_generation() == 0) return common::no_gpu();

  const int n = 100'003;
  std::vector<float> values = common::sample<float>(n, 1000);
  const common::device_array<float> x(values);
  triple(cudaStreamLegacy, x.data(), n);
  for (float& value : values) value *= 3;
  return common::verdict("jit_template", x.to_host() == values);
} catch (const std::exception& error) {
  return common::failure(error);
}
