// Two kernels that overlap through a programmatic dependency, captured in a graph and replayed.
#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

#include "kernels/pipeline.cuh"

namespace ec = echelon;

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  const std::size_t n = 200'003;
  const int replays = 3;
  const std::vector<int> values = common::sample<int>(n, 1000);
  const common::device_array<int> in(values);
  const common::device_array<int> squares(n);
  const common::device_array<int> out(n);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ec::check(cudaStreamCreate(&stream));

  // [capture]
  const auto h = ec::block_dims<256>() & ec::cover(n);
  ec::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ec::launch(stream, h, produce{}, in.data(), squares.data(), n);
  ec::launch(stream, ec::make_config(h, {.programmatic_dependency = true}), consume{}, in.data(),
             squares.data(), out.data(), n);
  ec::check(cudaStreamEndCapture(stream, &graph));
  // [end]

  ec::check(cudaGraphInstantiate(&runnable, graph));
  for (int replay = 0; replay < replays; ++replay) ec::check(cudaGraphLaunch(runnable, stream));
  const std::vector<int> result = out.to_host();
  ec::check(cudaGraphExecDestroy(runnable));
  ec::check(cudaGraphDestroy(graph));
  ec::check(cudaStreamDestroy(stream));

  std::vector<int> expected(n);
  for (std::size_t i = 0; i < n; ++i) {
    expected[i] = replays * (values[i] + values[n - 1 - i] * values[n - 1 - i]);
  }
  return common::verdict("pipeline", result == expected);
} catch (const std::exception& error) {
  return common::failure(error);
}
