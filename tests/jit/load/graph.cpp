// How long graphs keep run-time kernels, against the model of a driver.
#include "support/model_graphs.hpp"
// This one imports.
#include "support/jit.hpp"

namespace {

constexpr auto lone = ec::grid_dims(1) & ec::block_dims<1>();

constexpr auto two_kinds = R"(
  __global__ void plain() {}
  struct functor { __device__ void operator()(auto) const {} };)";

}  // namespace

TEST_CASE_METHOD(fresh_cache, "a graph keeps the run-time kernels of its last run loaded") {
  model_graphs model;
  const auto kernel = [] { return jit::program(two_kinds).kernel("plain"); };
  // Dropped code is unloaded by the next load.
  const auto loaded = [&] {
    ec::prepare(nullptr, lone, kernel());
    return model.loaded_libraries.size() - 1;
  };
  ec::graph step;
  step.run(nullptr, [&](ec::graph::recorder& g) {
    ec::launch(g, lone, kernel());
    ec::launch(g, lone, jit::program(two_kinds).specialize("functor"));
    g.capture([&](CUstream on) { ec::launch(on, lone, kernel()); });
  });
  CHECK(loaded() == 3);
  step.run(nullptr, [&](ec::graph::recorder& g) { ec::launch(g, lone, kernel()); });
  CHECK(loaded() == 1);

  // One that an update brought in, and that a later run only repeats.
  ec::graph steady;
  steady.run(nullptr, [&](ec::graph::recorder& g) { ec::launch(g, lone, kernel()); });
  {
    const auto later = kernel();
    for (int twice = 0; twice < 2; ++twice)
      steady.run(nullptr, [&](ec::graph::recorder& g) { ec::launch(g, lone, later); });
  }
  CHECK(loaded() == 3);
  steady = {};

  // Beside the kernel that it was built with, it keeps that of a node that it disables.
  ec::graph idle;
  for (const int blocks : {1, 2, 0}) {
    idle.run(nullptr, [&](ec::graph::recorder& g) {
      ec::launch(g, ec::grid_dims(blocks) & ec::block_dims<1>(), kernel());
    });
  }
  CHECK(loaded() == 3);
  idle = {};

  model_graphs::graph own;
  CUstream stream = model_driver::stream_on(0);
  model.captures[stream] = reinterpret_cast<CUgraph>(&own);
  step.launch(stream);
  ec::add_kernel_node(model.captures[stream], {}, lone, kernel());
  step = {};
  CHECK(loaded() == 2);
  own = {};
  CHECK(loaded() == 0);

  ec::launch(stream, lone, kernel());
  ec::launch(stream, lone, jit::program(two_kinds).specialize("functor"));
  CHECK(loaded() == 2);
  model.captures.clear();
  ec::launch(stream, lone, kernel());

  CUgraph graph = reinterpret_cast<CUgraph>(&own);
  CUgraphNode node = ec::add_kernel_node(graph, {}, lone, model_kernel<1>);
  model_graphs::graph instance{{model_graphs::of(node)}, {}};
  instance.nodes.front().source = node;
  own.user_objects.clear();
  const auto update = [&](const auto& to) {
    ec::update_kernel_node(reinterpret_cast<CUgraphExec>(&instance), node, lone, to);
  };
  update(kernel());
  update(kernel());
  CHECK(loaded() == 1);
  update(model_kernel<1>);
  CHECK(loaded() == 0);
}
