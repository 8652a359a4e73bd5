// A graph that follows its arguments, one with branches, one with copies,
// and a graph that the program builds itself.
#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

namespace ec = echelon;

constexpr int n = 1000;

struct fill {
  __device__ void operator()(auto h, int* x, int value) const {
    for (const int i : h.stride(n)) x[i] = value;
  }
};

struct add {
  __device__ void operator()(auto h, const int* x, const int* y, int* sum) const {
    for (const int i : h.stride(n)) sum[i] += x[i] + y[i];
  }
};

constexpr auto h = ec::block_dims<256>() & ec::grid_dims<4>();

void changing(cudaStream_t stream, int* x, int* y, int* sum) {
  // [changing]
  ec::graph step;
  for (int t = 0; t < 10; ++t) {
    step.run(stream, [&](ec::graph::recorder& g) {
      ec::launch(g, h, fill{}, t % 2 == 0 ? x : y, t);
      ec::launch(g, h, add{}, x, y, sum);
    });
  }
  // [end]
}

void with_branches(cudaStream_t stream, int* x, int* y, int* sum) {
  ec::graph step;
  // [branches]
  step.run(stream, [&](ec::graph::recorder& g) {
    const auto a = ec::launch(g, h, fill{}, x, 1);
    const auto b = ec::launch(g.after(), h, fill{}, y, 20);  // may run beside a
    ec::launch(g.after(a, b), h, add{}, x, y, sum);
  });
  step.launch(stream);  // the same again, without the body
  // [end]
}

int with_copies(cudaStream_t stream, int* x, int* y, int* sum) {
  const std::vector<int> sent(n, 4);
  int last = 0;
  ec::graph step;
  // [copies]
  step.run(stream, [&](ec::graph::recorder& g) {
    g.copy(x, sent.data(), n);
    g.fill(y, 50, n);
    ec::launch(g, h, add{}, x, y, sum);
    g.copy(&last, sum + n - 1, 1);  // is there when run returns
  });
  // [end]
  return last;
}

void by_hand(cudaStream_t stream, int* x, int* y, int* sum) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  // [own-graph]
  ec::check(cudaGraphCreate(&graph, 0));
  cudaGraphNode_t first = ec::add_kernel_node(graph, {}, h, fill{}, x, 0);
  ec::add_kernel_node(graph, {first}, h, add{}, x, y, sum);
  ec::check(cudaGraphInstantiate(&runnable, graph));

  ec::update_kernel_node(runnable, first, h, fill{}, x, 300);
  ec::check(cudaGraphLaunch(runnable, stream));
  // [end]
  ec::check(cudaGraphExecDestroy(runnable));
  ec::check(cudaGraphDestroy(graph));
}

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  const common::device_array<int> x(n);
  const common::device_array<int> y(n);
  const common::device_array<int> sum(n);
  changing(cudaStreamPerThread, x.data(), y.data(), sum.data());
  with_branches(cudaStreamPerThread, x.data(), y.data(), sum.data());
  const int last = with_copies(cudaStreamPerThread, x.data(), y.data(), sum.data());
  by_hand(cudaStreamPerThread, x.data(), y.data(), sum.data());
  return common::verdict(
      "branches", last == 81 + 2 * 21 + 54 && sum.to_host() == std::vector<int>(n, last + 350));
} catch (const std::exception& error) {
  return common::failure(error);
}
