#include <echelon/grid_value.hpp>

#include "support/allocations.hpp"
#include "support/model_graphs.hpp"
#define TEST_INTERNALS
#include "support/test.hpp"

TEST_CASE("a warm launch with grid values allocates nothing, nor does a loop of them") {
  model_graphs model;
  model.recording = false;
  ec::grid_value<double> first;
  ec::grid_value<double> second;
  ec::graph step;
  const auto run = [&](int n) {
    const auto h = ec::block_dims<64>() & ec::cover(n).resident();
    ec::launch(nullptr, h, model_kernel<3, ec::grid_reducer<double>>, first);
    step.run(nullptr, [&](ec::graph::recorder& g) {
      const ec::condition more = g.condition(true);
      g.repeat_while(more, [&](ec::graph::recorder& body) {
        ec::launch(
            body, h,
            model_kernel<4, ec::grid_result<double>, ec::grid_reducer<double>, ec::condition>,
            first.result(), second, more);
      });
    });
  };
  const std::size_t at_start = allocations();
  run(1);
  const std::size_t when_warm = allocations();
  const int on_device = model.allocations;
  for (int n = 1; n < 1'000'000; n *= 3) run(n);
  const std::size_t at_end = allocations();
  CHECK(when_warm > at_start);
  CHECK(at_end == when_warm);
  CHECK(model.allocations == on_device);
  CHECK(step.statistics().builds == 1);
}
