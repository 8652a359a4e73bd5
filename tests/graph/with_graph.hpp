#pragma once

// A graph on the model of a driver. It takes the place of test.hpp.

#include <cstring>
#include <utility>

#include "support/model_graphs.hpp"
#include "support/test.hpp"

using recorder = ec::graph::recorder;
using values = std::vector<int>;

inline constexpr auto pair = ec::grid_dims(2) & ec::block_dims<32>();

struct with_graph {
  model_graphs model;
  ec::graph step;

  with_graph() { model.parameter_sizes = {4}; }

  /// The argument of each launch since the last call.
  values launched() {
    values all;
    for (const auto& launch : std::exchange(model.launches, {}))
      std::memcpy(&all.emplace_back(), launch.arguments.at(0).data(), sizeof(int));
    return all;
  }

  void run(const values& arguments, CUstream stream = nullptr) {
    step.run(stream, [&](recorder& g) {
      for (const int each : arguments) ec::launch(g, pair, model_kernel<300, int>, each);
    });
  }

  [[nodiscard]] auto counts() const {
    return std::pair<int, int>(step.statistics().builds, step.statistics().updated_nodes);
  }
};
