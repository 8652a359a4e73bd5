// The steps that a body's calls become.
#include "support/buffer.hpp"
// This one imports.
#include "graph/with_graph.hpp"

TEST_CASE_METHOD(with_graph, "steps follow the latest one, or those given to after") {
  step.run(nullptr, [&](recorder& g) {
    const auto kernel = model_kernel<302, int>;
    const auto a = ec::launch(g, pair, kernel, 0);
    const auto b = ec::launch(g.after(), pair, kernel, 1);
    const auto both = g.after(b, a, b);
    ec::launch(both, ec::make_config(pair, {.programmatic_dependency = true}), kernel, 2);
    both.capture([&](CUstream on) { ec::launch(on, pair, kernel, 3); });
    ec::launch(g, ec::grid_dims(0) & ec::block_dims<32>(), kernel, 4);
    g.capture([](CUstream) {});
    ec::launch(g, pair, kernel, 5);
    ec::launch(g.after(std::vector{b}), pair, kernel, 6);
  });
  CHECK(launched() == values{0, 1, 2, 3, 5, 6});

  std::vector<std::string> edges;
  std::map<const model_graphs::node*, char> names;
  for (const auto& node : model_graphs::of(step.native_handle()).nodes) {
    names[&node] = static_cast<char>('a' + edges.size());
    std::string& text = edges.emplace_back();
    for (std::size_t at = 0; at < node.edges.size(); ++at) {
      text += names.at(&model_graphs::of(node.dependencies[at]));
      if (node.edges[at].type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC) text += '!';
    }
  }
  CHECK(edges == std::vector<std::string>{"", "", "a!b!", "ab", "d", "b"});
}

TEST_CASE_METHOD(with_graph, "a launch that repeats the last run's takes its place from this one") {
  const auto dependencies = [&](bool branches, bool early) {
    step.run(nullptr, [&](recorder& g) {
      const auto kernel = model_kernel<311, int>;
      const auto first = ec::launch(g, pair, kernel, 0);
      ec::launch(
          g,
          early ? ec::make_config(pair, {.programmatic_dependency = true}) : ec::make_config(pair),
          kernel, 1);
      ec::launch(branches ? g.after(first) : g, pair, kernel, 2);
    });
    const auto& nodes = model_graphs::of(step.native_handle()).nodes;
    return std::pair(&model_graphs::of(nodes.back().dependencies.at(0)) == &nodes.front(),
                     std::next(nodes.begin())->edges.at(0).type != 0);
  };
  for (const auto& each :
       {std::pair(false, false), {true, false}, {false, false}, {false, true}, {false, false}})
    CHECK(dependencies(each.first, each.second) == each);
}

TEST_CASE_METHOD(with_graph, "a recorder converts arguments as a stream does") {
  struct two {
    short low, high;
  };
  int cell = 0;
  user::buffer owner(&cell);
  CUstream stream = model_driver::stream_on(0);
  step.run(stream, [&](recorder& g) {
    ec::launch(g, pair, model_kernel<303, two>, {7, 0});
    ec::launch(g, pair, model_kernel<303, int>, '8' - '0');
    ec::launch(g, ec::grid_dims(9) & ec::block_dims<32>(),
               model_kernel<303, std::remove_const_t<decltype(pair)>>);
    ec::launch(g, pair, model_kernel<303, int*>, owner);
  });
  const auto low_half = static_cast<int>(reinterpret_cast<std::uintptr_t>(&cell));
  CHECK(launched() == values{7, 8, 9, low_half});
  CHECK(owner.asked_on == std::vector{stream});
}

TEST_CASE_METHOD(with_graph, "beside a launch with a priority, the others have the stream's") {
  model.stream_priority = -2;
  run({1});
  CHECK(model.launched_flags == 0);
  model.launches.clear();
  step.run(nullptr, [&](recorder& g) {
    ec::launch(g, pair, model_kernel<305, int>, 1);
    ec::launch(g, ec::make_config(pair, {.priority = 0}), model_kernel<305, int>, 2);
  });
  CHECK(model.launched_flags == CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
  CHECK(model.launches.at(0).find(CU_LAUNCH_ATTRIBUTE_PRIORITY)->priority == -2);
  CHECK(model.launches.at(1).find(CU_LAUNCH_ATTRIBUTE_PRIORITY)->priority == 0);
}

TEST_CASE_METHOD(with_graph, "a graph's run can be a step of another graph") {
  ec::graph outer;
  for (const int value : {1, 2}) {
    outer.run(nullptr, [&](recorder& g) {
      g.capture([&](CUstream on) { run({value, 5}, on); });
      g.capture([&](CUstream on) { step.launch(on); });
    });
  }
  CHECK(launched() == values{1, 5, 1, 5, 2, 5, 2, 5});
  CHECK(counts() == std::pair(0, 0));
  CHECK(outer.statistics().builds == 1);
  CHECK_THROWS_WITH(outer.run(nullptr, [&](recorder&) { step.launch(nullptr); }),
                    says("within that run's body"));
  step.launch(nullptr);
  ec::graph moved = std::move(step);
  moved.launch(nullptr);
  CHECK(launched() == values{2, 5, 2, 5});
}
