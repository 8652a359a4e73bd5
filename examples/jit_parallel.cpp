// Compiles a kernel for several types at once, each in a worker process.
#include <cstdio>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon.jit;
#else
#include <echelon/jit.hpp>
#endif

namespace ec = echelon;
namespace jit = echelon::jit;

constexpr auto source = R"(
template <class T> __global__ void add_size(int* total) { atomicAdd(total, int(sizeof(T))); })";

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  const common::device_array<int> total(std::vector{0});
  const auto shape = ec::grid_dims(1) & ec::block_dims<1>();
  cudaStream_t stream = cudaStreamLegacy;

  // [futures]
  const jit::program program(source);
  std::vector<std::shared_future<jit::kernel<void(int*)>>> kernels;
  for (const std::string type : {"char", "short", "float", "double"})
    kernels.push_back(program.kernel_async<void(int*)>("add_size<" + type + '>'));
  for (const auto& kernel : kernels) ec::launch(stream, shape, kernel.get(), total.data());
  // [end]
  return common::verdict("jit_parallel", total.to_host()[0] == 15);
} catch (const std::exception& error) {
  return common::failure(error);
}
