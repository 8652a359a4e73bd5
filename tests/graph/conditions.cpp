// Loops and branches on the model of a driver.
#include "graph/with_graph.hpp"

namespace {

using handles = std::vector<std::uint64_t>;

struct with_conditions : with_graph {
  with_conditions() { model.parameter_sizes = {4, sizeof(ec::condition)}; }

  static auto add(const auto& to, int value, const ec::condition& given, int blocks = 2) {
    return ec::launch(to, ec::grid_dims(blocks) & ec::block_dims<32>(),
                      model_kernel<700, int, ec::condition>, value, given);
  }

  /// The one that each launch got.
  [[nodiscard]] handles given() const {
    handles all;
    for (const auto& launch : model.launches)
      std::memcpy(&all.emplace_back(), launch.arguments.at(1).data() + 16, sizeof(std::uint64_t));
    return all;
  }

  /// The nodes of the last run's first loop.
  std::list<model_graphs::node>& first_body() {
    auto& all = model_graphs::of(step.native_handle()).nodes;
    return std::ranges::find(all, CU_GRAPH_NODE_TYPE_CONDITIONAL, &model_graphs::node::type)
        ->child->nodes;
  }

  void refuses(const says& cause, const auto& body) {
    CHECK_THROWS_WITH(step.run(nullptr, body), cause);
    CHECK(launched().empty());
  }
};

}  // namespace

TEST_CASE_METHOD(with_conditions, "a kernel gets its condition's handle, after an update too") {
  const auto loops = [&](int value, bool is_taken) {
    step.run(nullptr, [&](recorder& g) {
      const ec::condition unused = g.condition(true);
      const ec::condition more = g.condition(true);
      const ec::condition taken = g.condition(is_taken);
      add(g, 1, unused);
      g.repeat_while(more, [&](recorder& body) {
        body.when(taken, [&](recorder& inner) { add(inner, value, taken); });
        add(body, 3, more);
      });
      add(g, 4, taken);
    });
  };
  for (const int value : {2, 2, 20}) {
    loops(value, true);
    CHECK(given() == handles{~0ULL, 1001, 1000, 1001});
    CHECK(launched() == values{1, value, 3, 4});
  }
  CHECK(counts() == std::pair(1, 1));
  loops(2, false);
  CHECK(given() == handles{~0ULL, 1002, 1003});
  CHECK(counts() == std::pair(2, 1));
}

TEST_CASE_METHOD(with_conditions, "a step after a loop follows the loop, and not its last step") {
  step.run(nullptr, [&](recorder& g) {
    const ec::condition more = g.condition(true);
    add(g, 1, more);
    g.repeat_while(more, [&](recorder& body) { add(body, 2, more), add(body, 3, more); });
    add(g, 4, more);
  });
  auto& outer = model_graphs::of(step.native_handle()).nodes;
  REQUIRE(outer.size() == 3);
  REQUIRE(outer.back().dependencies.size() == 1);
  CHECK(model_graphs::of(outer.back().dependencies[0]).type == CU_GRAPH_NODE_TYPE_CONDITIONAL);
  CHECK(first_body().size() == 2);
  CHECK(first_body().front().dependencies.empty());
}

TEST_CASE_METHOD(with_conditions, "a body starts with its own conditions, and ends in one kernel") {
  step.run(nullptr, [&](recorder& g) {
    const ec::condition more = g.condition(true);
    g.repeat_while(more, [&](recorder& body) {
      add(body, 1, more);
      body.after().when(body.condition(true), [](recorder&) {});
    });
  });
  std::vector<std::size_t> edges;
  for (const auto& node : first_body()) edges.push_back(node.dependencies.size());
  CHECK(edges == std::vector<std::size_t>{0, 1, 1, 2});
}

TEST_CASE_METHOD(with_conditions, "a body that throws adds nothing, and the run may go on") {
  step.run(nullptr, [&](recorder& g) {
    const ec::condition more = g.condition(true);
    add(g, 1, more);
    const auto fails = [&](recorder& body) {
      add(body, 2, more);
      throw std::runtime_error("mine");
    };
    CHECK_THROWS_WITH(g.repeat_while(more, fails), says("mine"));
    g.repeat_while(more, [&](recorder& body) { add(body, 3, more); });
  });
  CHECK(launched() == values{1, 3});
}

TEST_CASE_METHOD(with_conditions, "a condition of another graph, run or body is refused") {
  const auto nothing = [](recorder&) {};
  ec::condition kept;
  refuses(says("that no recorder made"), [&](recorder& g) { add(g, 1, kept); });
  ec::graph other;
  other.run(nullptr, [&](recorder& g) { kept = g.condition(true); });
  refuses(says("cannot launch blur", "another graph"), [&](recorder& g) { add(g, 1, kept); });
  step.run(nullptr, [&](recorder& g) { kept = g.condition(true); });
  refuses(says("earlier run"), [&](recorder& g) { g.when(kept, nothing); });
  CHECK_THROWS_WITH(add(nullptr, 1, kept), says("only in a launch on its graph's recorder"));
  refuses(says("captured step"), [&](recorder& g) {
    kept = g.condition(true);
    g.capture([&](cudaStream_t on) { add(on, 1, kept); });
  });
  refuses(says("a body that has ended"), [&](recorder& g) {
    g.when(g.condition(true), [&](recorder& body) { kept = body.condition(true); });
    g.when(kept, nothing);
  });
  refuses(says("second loop or branch"), [&](recorder& g) {
    kept = g.condition(true);
    g.when(kept, [&](recorder& body) { body.when(kept, nothing); });
  });
}

TEST_CASE_METHOD(with_conditions, "a step is refused in another body than its recorder's") {
  refuses(says("recorder that its body gets"), [&](recorder& g) {
    const ec::condition more = g.condition(true);
    g.repeat_while(more, [&](recorder&) { add(g, 1, more); });
  });
  refuses(says("node of another body"), [&](recorder& g) {
    const ec::condition more = g.condition(true);
    const auto first = add(g, 1, more);
    g.repeat_while(more, [&](recorder& body) { add(body.after(first), 2, more); });
  });
}

TEST_CASE_METHOD(with_conditions, "a loop that nothing could end is refused") {
  for (const bool is_empty : {true, false}) {
    refuses(says("could never end"), [&](recorder& g) {
      const ec::condition more = g.condition(true);
      const ec::condition other = g.condition(true);
      g.repeat_while(
          more, [&](recorder& body) { add(body, 1, is_empty ? more : other, is_empty ? 0 : 2); });
      add(g, 2, more);
    });
  }
}

TEST_CASE_METHOD(with_conditions, "a loop is refused where CUDA allows none") {
  const auto branch = [](recorder& g) { g.when(g.condition(true), [](recorder&) {}); };
  ec::graph inner;
  refuses(says("child graph"),
          [&](recorder& g) { g.capture([&](cudaStream_t on) { inner.run(on, branch); }); });

  int on_device = 0;
  int pageable = 0;
  model.device_memory = {std::as_bytes(std::span(&on_device, 1))};
  for (const bool sends : {true, false}) {
    refuses(says("pageable memory", "loop or a branch"), [&](recorder& g) {
      g.when(g.condition(true), [&](recorder& body) {
        body.copy(sends ? &on_device : &pageable, sends ? &pageable : &on_device, 1);
      });
    });
  }
}
