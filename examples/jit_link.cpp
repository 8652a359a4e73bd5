// A library's kernel calls a device function that its user supplies. Link-time optimisation
// inlines it.
#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon.jit;
#else
#include <echelon/jit.hpp>
#endif

namespace ec = echelon;
namespace jit = echelon::jit;

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  const int n = 100'003;
  std::vector<int> values = common::sample<int>(n, 1000);
  const common::device_array<int> x(values);

  // [link]
  const jit::program library(R"(
    extern __device__ int transform(int);
    __global__ void apply(int* x, int n) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) x[i] = transform(x[i]);
    })");
  const jit::program user("__device__ int transform(int x) { return x * x + 1; }");

  const jit::object_code linked = jit::link(
      {library.compile(jit::code_type::ltoir, {"apply"}), user.compile(jit::code_type::ltoir)});
  ec::launch(cudaStreamLegacy, ec::block_dims<256>() & ec::cover(n), linked.kernel("apply"),
             x.data(), n);
  // [end]

  for (int& value : values) value = value * value + 1;
  return common::verdict("jit_link", x.to_host() == values);
} catch (const std::exception& error) {
  return common::failure(error);
}
