// When a graph's runs build and update, seen through a model of the driver.
#include <array>
#include <random>
#include <thread>

#include "graph/with_graph.hpp"

TEST_CASE_METHOD(with_graph, "a graph is built once, and then updated where it differs") {
  CHECK(step.native_handle() == nullptr);
  run({1, 2, 3});
  run({1, 2, 3});
  CHECK(counts() == std::pair(1, 0));
  run({1, 5, 3});
  step.launch(nullptr);
  CHECK(counts() == std::pair(1, 1));
  CHECK(model.kernel_updates == 1);
  CHECK(model_graphs::of(step.native_handle()).nodes.size() == 3);
  run({4});
  run({});
  CHECK(counts() == std::pair(3, 1));
  CHECK(launched() == values{1, 2, 3, 1, 2, 3, 1, 5, 3, 1, 5, 3, 4});
  step = {};
  CHECK(model.live_graphs.empty());
  CHECK(!model.ended_a_capture);
}

TEST_CASE_METHOD(with_graph, "a graph that the driver will not update is rebuilt") {
  run({1, 2});
  model.update_status = CUDA_ERROR_INVALID_VALUE;
  run({3, 4});
  CHECK(counts() == std::pair(2, 0));
  CHECK(launched() == values{1, 2, 3, 4});
}

TEST_CASE_METHOD(with_graph, "launches that take turns to be empty cost one build") {
  for (const int active : {0, 2, 1, 0}) {
    step.run(nullptr, [&](recorder& g) {
      for (int at = 0; at < 3; ++at)
        ec::launch(g, ec::grid_dims(at == active ? 1 : 0) & ec::block_dims<32>(),
                   model_kernel<309, int>, at);
    });
  }
  CHECK(launched() == values{0, 2, 1, 0});
  CHECK(counts() == std::pair(1, 6));
  CHECK(model_graphs::of(step.native_handle()).nodes.size() == 1);
}

TEST_CASE_METHOD(with_graph, "a kernel whose grid changes, and no other, is enabled anew") {
  ec::graph inner;
  const auto run_with = [&](int grid, int carveout, int argument) {
    const auto config =
        ec::make_config(ec::grid_dims(grid) & ec::block_dims<32>(), {.shared_carveout = carveout});
    const auto put = [&](const auto& to) {
      ec::launch(to, config, model_kernel<300, int>, argument);
    };
    step.run(nullptr, [&](recorder& g) {
      put(g);
      ec::launch(g, pair, model_kernel<300, int>, argument);
      g.capture(put);
      g.capture([&](CUstream on) { inner.run(on, put); });
    });
    return std::exchange(model.disablings, 0);
  };
  run_with(6, 0, 1);
  CHECK(run_with(6, 0, 2) == 0);
  CHECK(run_with(2, 0, 2) == 3);
  CHECK(run_with(6, 50, 3) == 3);
  CHECK(model.stale_launches == 0);
  CHECK(counts().first == 1);
}

TEST_CASE_METHOD(with_graph, "random runs reach the driver as they do on a stream") {
  struct launch {
    unsigned grid = 1, cluster = 0, block = 32, shared = 0, argument = 0, priority = 0, kind = 0;
  };
  std::mt19937 random(13);  // NOLINT(*-random-generator-seed): the same test each time
  const auto below = [&](std::size_t limit) { return static_cast<unsigned>(random() % limit); };
  const auto put = [](const auto& to, const launch& each) {
    ec::launch_options options{.shared_bytes = each.shared};
    if (each.priority != 0) options.priority = -static_cast<int>(each.priority);
    const auto h = ec::grid_dims(each.grid) & ec::block_dims(each.block);
    const auto clustered =
        ec::grid_dims(each.grid) & ec::cluster_dims(each.cluster) & ec::block_dims(each.block);
    const auto kernel = model_kernel<301, unsigned>;
    if (each.cluster == 0)
      ec::launch(to, ec::make_config(h, options), kernel, each.argument);
    else
      ec::launch(to, ec::make_config(clustered, options), kernel, each.argument);
  };
  const auto seen = [&] {
    std::vector<std::string> all;
    for (const auto& each : std::exchange(model.launches, {})) {
      const auto* cluster = each.find(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
      const auto* priority = each.find(CU_LAUNCH_ATTRIBUTE_PRIORITY);
      std::string& text = all.emplace_back(each.arguments.at(0));
      for (const unsigned value :
           {each.config.gridDimX, each.config.blockDimX, each.config.sharedMemBytes,
            cluster != nullptr ? cluster->clusterDim.x : 0,
            priority != nullptr ? static_cast<unsigned>(-priority->priority) : 0})
        text += ' ' + std::to_string(value);
    }
    return all;
  };

  std::vector<launch> program(4);
  for (int round = 0; round < 2000; ++round) {
    launch& each = program[below(program.size())];
    switch (below(12)) {
      case 0: each.cluster = below(3); break;
      case 1: each.block = 32U << below(3); break;
      case 2: each.shared = below(100'000); break;
      case 3: each.priority = below(6) / 4; break;
      case 4: each.kind = below(4); break;
      case 5: std::swap(each, program.front()); break;
      case 6: program.resize(1 + below(6)); break;
      case 7:
      case 8: each.grid = below(3); break;
      default: each.argument = below(1000);
    }
    for (const launch& one : program) put(CUstream{}, one);
    const std::vector<std::string> expected = seen();
    step.run(nullptr, [&](recorder& g) {
      for (const launch& one : program) {
        if (one.kind == 1)
          g.capture([&](CUstream on) { put(on, one); });
        else
          put(g, one);
      }
    });
    REQUIRE(seen() == expected);
  }
  CHECK(model.stale_launches == 0);
  CHECK(counts().first < 700);
  CHECK(counts().second > 700);
}

TEST_CASE_METHOD(with_graph, "a change in any byte of an argument of any size is an update") {
  const auto each_byte = [&]<std::size_t Size>(std::array<char, Size> bytes) {
    model.parameter_sizes = {Size};
    for (char& byte : bytes) {
      ++byte;
      step.run(nullptr, [&](recorder& g) {
        ec::launch(g, pair, model_kernel<312, std::array<char, Size>>, bytes);
      });
      CHECK(model.launches.back().arguments.at(0) == std::string(bytes.data(), Size));
    }
  };
  each_byte(std::array<char, 3>{});
  each_byte(std::array<char, 4>{});
  each_byte(std::array<char, 8>{});
  each_byte(std::array<char, 21>{});
}

TEST_CASE_METHOD(with_graph, "bytes that mean nothing cost no update") {
  struct nothing {};
  model.parameter_sizes = {1};
  for (const int rubbish : {0x11, 0x22}) {
    CUlaunchAttribute domain;
    nothing argument;
    std::memset(&domain, rubbish, sizeof domain);
    std::memset(&argument, rubbish, sizeof argument);
    domain.id = CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN;
    domain.value.memSyncDomain = CU_LAUNCH_MEM_SYNC_DOMAIN_REMOTE;
    step.run(nullptr, [&](recorder& g) {
      ec::launch(g, ec::make_config(pair, {.attributes = {domain}}), model_kernel<304, nothing>,
                 argument);
    });
  }
  CHECK(counts() == std::pair(1, 0));
}

TEST_CASE_METHOD(with_graph, "a run on another device's stream is built there") {
  run({1}, model_driver::stream_on(0));
  CHECK_THROWS_WITH(step.launch(model_driver::stream_on(1)), says("another device or context"));
  run({2}, model_driver::stream_on(1));
  step.launch(model_driver::stream_on(1));
  CHECK(model.launches.back().device == 1);
  CHECK(model_graphs::of(step.native_handle()).nodes.size() == 1);
  CHECK(model_driver::current_context == model_driver::context_of(0));
  std::thread([&] { run({3}); }).join();
  CHECK(launched() == values{1, 2, 2, 3});
  CHECK(counts().first == 3);
}

TEST_CASE_METHOD(with_graph, "after a reset, a graph leaves its dead handles alone") {
  run({1});
  ++model.resets;
  CHECK_THROWS_WITH(step.launch(nullptr), says("before a reset"));
  CHECK_THROWS_WITH(step.native_handle(), says("context", "is gone"));
  const std::size_t live = model.live_graphs.size();
  run({2});
  CHECK(model.live_graphs.size() == 2 * live);
  CHECK(launched() == values{1, 2});
}

TEST_CASE_METHOD(with_graph, "a graph names no context to the driver but a stream's own") {
  run({1}, model_driver::stream_on(1));
  CHECK(step.native_handle() != nullptr);
  run({2});
  step = {};
  CHECK(model.live_graphs.empty());
  CHECK(model.contexts_named == 0);
}
