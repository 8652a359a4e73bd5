#pragma once

// What the GPU tests of graphs share. It takes the place of test.hpp.

#include "support/test.hpp"

using recorder = ec::graph::recorder;
using values = std::vector<int>;

inline constexpr auto one = ec::grid_dims(1) & ec::block_dims<1>();

/// Appends a digit to a number, so that the result tells what ran and in which order.
struct append {
  __device__ void operator()(auto h, int* number, int digit, long long cycles = 0) const {
    for (const long long end = clock64() + cycles; clock64() < end;) {
    }
    if (h.is_first()) *number = *number * 10 + digit;
  }
};

struct on_stream {
  cudaStream_t stream = nullptr;

  on_stream() {
    need_gpu();
    ec::check(cudaStreamCreate(&stream));
  }
  on_stream(const on_stream&) = delete;
  on_stream& operator=(const on_stream&) = delete;
  ~on_stream() { cudaStreamDestroy(stream); }

  /// Instantiates and launches it.
  void run_native(cudaGraph_t graph) const {
    cudaGraphExec_t runnable = nullptr;
    ec::check(cudaGraphInstantiate(&runnable, graph));
    ec::check(cudaGraphLaunch(runnable, stream));
    ec::check(cudaGraphExecDestroy(runnable));
  }
};
