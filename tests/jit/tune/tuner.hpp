#pragma once

#include <chrono>
#include <map>
#include <random>
#include <thread>

#include "support/model_graphs.hpp"
// This one imports.
#include "support/jit.hpp"

/// A kernel whose time depends on its block.
struct tuner : fresh_cache {
  model_graphs model;
  CUstream stream = model_driver::stream_on(0);
  jit::kernel<> kernel = compile("");

  tuner() { model.milliseconds = {{32, 3.F}, {64, 1.F}, {128, 2.F}}; }

  static jit::kernel<> compile(const std::string& body) {
    return jit::program("__global__ void k() {" + body + '}').kernel("k");
  }

  void launch(int threads, CUstream on = nullptr, int blocks = 1) const {
    ec::launch(on == nullptr ? stream : on, ec::grid_dims(blocks) & ec::block_dims(threads),
               kernel);
  }

  jit::tuning<int> tune(const std::vector<int>& candidates, const jit::tune_options& options = {},
                        const char* name = "k", int device = 0) const {
    CUstream on = model_driver::stream_on(device);
    return jit::tune(on, name, candidates, [&](int threads) { launch(threads, on); }, options);
  }
};
