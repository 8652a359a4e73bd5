// Bodies that fail, or that misuse their graph.
#include "graph/with_graph.hpp"

TEST_CASE_METHOD(with_graph, "a run ends well if its body replaces the graph") {
  step.run(nullptr, [&](recorder& g) {
    step = {};
    ec::launch(g, pair, model_kernel<310, int>, 1);
  });
  CHECK(launched() == values{1});
  CHECK(model.live_graphs.empty());
}

TEST_CASE_METHOD(with_graph, "a run that fails launches nothing, and the last good one stays") {
  const auto run_with = [&](int first, const auto& rest) {
    step.run(nullptr, [&](recorder& g) {
      ec::launch(g, pair, model_kernel<306, int>, first);
      rest(g);
    });
  };
  const auto cooperative = [](int blocks) {
    return [=](recorder& g) {
      ec::launch(
          g, ec::make_config(ec::grid_dims(blocks) & ec::block_dims<32>(), {.cooperative = true}),
          model_kernel<306, int>, blocks);
    };
  };
  const auto fails = [&](const auto& rest, const says& message) {
    CHECK_THROWS_WITH(run_with(9, rest), message);
    CHECK(launched().empty());
    CHECK(model.captures.empty());
    step.launch(nullptr);
    CHECK(launched() == values{1, 2});
  };
  run_with(1, cooperative(2));
  launched();

  fails([](recorder&) { throw std::runtime_error("mine"); }, says("mine"));
  fails(
      [](recorder& g) {
        ec::launch(g, ec::grid_dims(1) & ec::block_dims(1500), model_kernel<306, int>, 0);
      },
      says("cannot launch blur", "1500"));
  // Only the driver knows, once the first node is updated.
  fails(cooperative(100'000), says("cannot launch blur", "cooperative grid of 100000"));
  fails([](recorder& g) { g.capture([](CUstream) { throw std::runtime_error("inner"); }); },
        says("inner"));
  fails([](recorder& g) { g.capture([](CUstream) { return cudaErrorInvalidValue; }); },
        says("given to capture", "cudaErrorInvalidValue", "refusals.cpp"));
  fails(
      [](recorder& g) {
        CUlaunchAttribute event{};
        event.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT;
        ec::launch(g, ec::make_config(pair, {.attributes = {event}}), model_kernel<306, int>, 0);
      },
      says("records an event"));
  fails([](recorder&) { ec::launch(nullptr, pair, model_kernel<306, int>, 0); },
        says("cannot launch blur", "within that run's body", "recorder"));
  fails(
      [](recorder& g) {
        g.capture([](CUstream) { ec::launch(nullptr, pair, model_kernel<306, int>, 0); });
      },
      says("within that run's body"));
  fails(
      [](recorder& g) {
        g.capture([&](CUstream) { ec::launch(g, pair, model_kernel<306, int>, 0); });
      },
      says("recorder", "within a captured step"));
  fails(
      [](recorder& g) {
        g.capture(
            [](CUstream) { ec::launch(cudaStreamPerThread, pair, model_kernel<306, int>, 0); });
      },
      says("a stream that is not captured"));
  fails([&](recorder&) { run({1}); }, says("in use"));
  fails([&](recorder&) { step.launch(nullptr); }, says("in use"));
  model.capture_status = CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  fails([](recorder& g) { g.capture([](CUstream) {}); }, says("cannot capture", "cudaMalloc"));

  run_with(3, cooperative(4));
  CHECK(launched() == values{3, 4});
}

TEST_CASE_METHOD(with_graph, "a body may catch a refusal and go on") {
  step.run(nullptr, [&](recorder& g) {
    const auto huge = ec::make_config(pair, {.shared_bytes = 1 << 20});
    CHECK_THROWS_AS(ec::launch(g, huge, model_kernel<307, int>, 1), ec::launch_error);
    ec::launch(g, pair, model_kernel<307, int>, 2);
  });
  CHECK(launched() == values{2});
}

TEST_CASE_METHOD(with_graph, "nodes and recorders serve only their own run") {
  CHECK_THROWS_WITH(step.launch(nullptr), says("Call run first"));
  const auto kernel = model_kernel<308, int>;
  ec::graph::node kept;
  recorder* reference = nullptr;
  std::vector<ec::graph::position> positions;
  const auto follow = [&](recorder& g) { ec::launch(g.after(kept), pair, kernel, 0); };
  CHECK_THROWS_WITH(step.run(nullptr, follow), says("a node that no launch"));
  CHECK_THROWS_WITH(step.launch(nullptr), says("Call run first"));

  step.run(nullptr, [&](recorder& g) {
    kept = ec::launch(g, pair, kernel, 1);
    reference = &g;
    positions = {g, g.after(kept)};
  });
  CHECK_THROWS_WITH(step.run(nullptr, follow), says("a node of an earlier run"));
  CHECK_THROWS_WITH(ec::graph().run(nullptr, follow), says("a node of another graph"));
  const says late("recorder", "body had returned");
  CHECK_THROWS_WITH(ec::launch(*reference, pair, kernel, 2), late);
  CHECK_THROWS_WITH(reference->after(), late);
  CHECK_THROWS_WITH(reference->capture([](CUstream) {}), late);
  for (const auto& at : positions)
    CHECK_THROWS_WITH(step.run(nullptr, [&](recorder&) { ec::launch(at, pair, kernel, 2); }), late);
  CHECK(launched() == values{1});
}
