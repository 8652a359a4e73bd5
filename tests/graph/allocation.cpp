#include "support/allocations.hpp"
#include "support/model_graphs.hpp"
#include "support/test.hpp"

TEST_CASE("a graph's second run allocates nothing, whatever values it changes") {
  model_graphs model;
  model.recording = false;
  ec::graph step;
  const auto run = [&](int n) {
    step.run(nullptr, [&](ec::graph::recorder& g) {
      const auto h = ec::cover(n) & ec::cluster_dims<2>() & ec::block_dims<64>();
      const auto kernel = model_kernel<1, int, ec::local_accessor<char, ec::dynamic>>;
      ec::launch(g, ec::grid_dims(n % 2) & ec::block_dims<64>(), model_kernel<2>);
      for (int pairs = 0; pairs < 50; ++pairs) {
        const auto first = ec::launch(g, h, kernel, n, ec::local<char>(100'000));
        ec::launch(g.after(first), ec::make_config(h, {.cooperative = true, .priority = 1}), kernel,
                   n, ec::local<char>(n));
      }
    });
  };
  const std::size_t at_start = allocations();
  run(1);
  const std::size_t when_warm = allocations();
  for (int n = 2; n < 302; ++n) run(n);
  step.launch(nullptr);
  const std::size_t at_end = allocations();
  CHECK(when_warm > at_start);
  CHECK(at_end == when_warm);
  CHECK(step.statistics().updated_nodes == 30'300);
}
