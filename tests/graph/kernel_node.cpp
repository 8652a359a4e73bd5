// Nodes of the user's own graphs, against the model of a driver.
#include "graph/handles.hpp"
#include "support/model_graphs.hpp"

#define TEST_INTERNALS
#include "support/test.hpp"

TEST_CASE("update_kernel_node refuses what an update would leave as it is") {
  model_graphs model;
  const auto& api = ec::detail::driver();
  const auto kernel = model_kernel<320>;
  const auto plain = ec::grid_dims(2) & ec::block_dims<32>();
  const auto none = ec::grid_dims(0) & ec::block_dims<32>();
  const auto clustered = [](int blocks) {
    return ec::grid_dims(2) & ec::cluster_dims(blocks) & ec::block_dims<32>();
  };
  const auto early = ec::make_config(plain, {.priority = -1, .programmatic_dependency = true});
  CUgraph graph = nullptr;
  CUgraphExec runnable = nullptr;
  api.create_graph(&graph, 0);
  CUgraphNode a = ec::add_kernel_node(graph, {}, clustered(2), kernel);
  CUgraphNode hollow = ec::add_kernel_node(graph, {a}, none, kernel);
  CUgraphNode b = ec::add_kernel_node(graph, std::vector{a, hollow, a}, early, kernel);
  CHECK_THROWS_WITH(ec::add_kernel_node(graph, {a, nullptr}, plain, kernel),
                    says("null dependency"));
  CHECK_THROWS_WITH(ec::add_kernel_node(nullptr, {}, plain, kernel), says("null graph"));
  CHECK_THROWS_WITH(ec::add_kernel_node(graph, {}, clustered(32), kernel), says("at most 16"));
  CHECK(model_graphs::of(graph).nodes.size() == 3);
  const auto& edges = model_graphs::of(b).edges;
  REQUIRE(edges.size() == 2);
  CHECK(edges[0].type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC);
  CHECK(edges[1].type == CU_GRAPH_DEPENDENCY_TYPE_DEFAULT);

  api.instantiate(&runnable, graph, 0);
  const auto update = [&](CUgraphNode node, const auto& config) {
    ec::update_kernel_node(runnable, node, config, kernel);
  };
  const auto changed = [&](auto field, auto value) {
    auto config = early;
    config.options.*field = value;
    return config;
  };
  CHECK_THROWS_WITH(update(a, plain), says("cluster is none", "2x1x1", "Add a new node"));
  CHECK_THROWS_WITH(update(a, clustered(4)), says("cluster is 4x1x1"));
  CHECK_THROWS_WITH(update(hollow, plain), says("no kernel's"));
  CHECK_THROWS_WITH(update(b, plain), says("programmatic_dependency"));
  CHECK_THROWS_WITH(update(b, changed(&ec::launch_options::cooperative, true)),
                    says("cooperative"));
  CHECK_THROWS_WITH(update(b, changed(&ec::launch_options::priority, -2)), says("its priority"));
  CUgraphNode together =
      ec::add_kernel_node(graph, {}, ec::make_config(plain, {.cooperative = true}), kernel);
  CHECK_THROWS_WITH(update(together, none), says("cooperative node", "empty grid"));
  CHECK(model.kernel_updates == 0);

  update(a, none);
  update(hollow, none);
  update(b, changed(&ec::launch_options::shared_bytes, 70'000U));
  api.launch_graph(runnable, CU_STREAM_LEGACY);
  REQUIRE(model.launches.size() == 1);
  CHECK(model.launches[0].config.sharedMemBytes == 70'000);
  update(a, clustered(2));
  api.launch_graph(runnable, CU_STREAM_LEGACY);
  CHECK(model.launches.size() == 3);
  update(a, ec::grid_dims(5) & ec::cluster_dims(2) & ec::block_dims<32>());
  api.launch_graph(runnable, CU_STREAM_LEGACY);
  CHECK(model.stale_launches == 0);
  api.destroy_executable(runnable);
  api.destroy_graph(graph);
}
