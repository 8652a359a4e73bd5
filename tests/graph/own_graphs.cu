// Launches and runs as parts of graphs that the user builds or captures.
#include <thread>

#include "graph/gpu.hpp"

namespace {

constexpr long long a_while = 2'000'000;

__global__ void write_late(int* cell, int value) {
  ec::launch_dependents();
  for (const long long end = clock64() + 10 * a_while; clock64() < end;) {
  }
  *cell = value;
}

__global__ void read_twice(const volatile int* cell, int* seen) {
  seen[0] = *cell;
  ec::wait_for_dependency();
  seen[1] = *cell;
}

struct count_clusters {
  __device__ void operator()(auto h, int* counts) const {
    counts[0] = static_cast<int>(h.count(ec::cluster, ec::grid));
    counts[1] = static_cast<int>(ec::hierarchy::count(ec::cluster, ec::grid));
  }
};

}  // namespace

TEST_CASE_METHOD(on_stream, "a kernel counts its clusters after each kind of update", "[gpu]") {
  need_gpu(9);
  const device_array<int> counts(8);
  const auto shape = [](int rows) {
    return ec::grid_dims(3, rows) & ec::cluster_dims<2>() & ec::block_dims<32>();
  };
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ec::check(cudaGraphCreate(&graph, 0));
  cudaGraphNode_t node = ec::add_kernel_node(graph, {}, shape(6), count_clusters{}, counts.data());
  ec::check(cudaGraphInstantiate(&runnable, graph));
  ec::graph step;
  ec::graph inner;
  // A new carveout is an update of the whole graph.
  for (const auto& run : {std::pair(6, 0), {2, 0}, {8, 50}, {6, 50}, {6, 50}}) {
    const int rows = run.first;
    const auto put = [&](const auto& to, int carveout, int at) {
      ec::launch(to, ec::make_config(shape(rows), {.shared_carveout = carveout}), count_clusters{},
                 counts.data() + at);
    };
    ec::update_kernel_node(runnable, node, shape(rows), count_clusters{}, counts.data());
    ec::check(cudaGraphLaunch(runnable, stream));
    step.run(stream, [&](recorder& g) {
      put(g, run.second, 2);
      g.capture([&](cudaStream_t on) { put(on, 0, 4); });
      g.capture([&](cudaStream_t on) { inner.run(on, [&](recorder& in) { put(in, 0, 6); }); });
    });
    CHECK(counts.to_host() == values(8, 3 * rows));
  }
  CHECK(step.statistics().builds == 1);
  ec::check(cudaGraphExecDestroy(runnable));
  ec::check(cudaGraphDestroy(graph));
}

TEST_CASE_METHOD(on_stream, "a kernel node is added, updated and disabled", "[gpu]") {
  need_gpu(9);
  const device_array<int> total(1);
  const auto pairs = [](int clusters) {
    return ec::make_config(ec::grid_dims(clusters) & ec::cluster_dims<2>() & ec::block_dims<32>(),
                           {.priority = -1,
                            .programmatic_dependency = true,
                            .shared_bytes = 70'000,
                            .shared_carveout = 50});
  };
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ec::check(cudaGraphCreate(&graph, 0));
  cudaGraphNode_t first =
      ec::add_kernel_node(graph, {}, pairs(1), append{}, total.data(), 1, a_while);
  cudaGraphNode_t none = ec::add_kernel_node(graph, {first}, pairs(0), append{}, total.data(), 9);
  cudaGraphNode_t second = ec::add_kernel_node(graph, {none}, one, append{}, total.data(), 2);
  ec::check(cudaGraphInstantiate(&runnable, graph));
  ec::check(cudaGraphLaunch(runnable, stream));
  ec::update_kernel_node(runnable, first, pairs(0), append{}, total.data(), 3);
  ec::update_kernel_node(runnable, second, one, append{}, total.data(), 4, 1);
  ec::check(cudaGraphLaunch(runnable, stream));
  ec::update_kernel_node(runnable, first, pairs(3), append{}, total.data(), 5);
  CHECK_THROWS_WITH(ec::update_kernel_node(runnable, first, one, append{}, total.data(), 6),
                    says("its cluster is none, but the node's is 2x1x1"));
  ec::check(cudaGraphLaunch(runnable, stream));
  CHECK(total.to_host() == values{12'4'54});
  ec::check(cudaGraphExecDestroy(runnable));
  ec::check(cudaGraphDestroy(graph));
}

TEST_CASE_METHOD(on_stream, "a programmatic dependency is an edge that lets a kernel start early",
                 "[gpu][overlaps]") {
  need_gpu(9);
  const device_array<int> cells(3);
  const auto early = ec::make_config(one, {.programmatic_dependency = true});
  ec::graph step;
  for (const int value : {1, 2}) {
    step.run(stream, [&](recorder& g) {
      ec::launch(g, one, write_late, cells.data(), value);
      ec::launch(g, early, read_twice, cells.data(), cells.data() + 1);
    });
    CHECK(cells.to_host() == values{value, value - 1, value});
  }

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ec::check(cudaGraphCreate(&graph, 0));
  cudaGraphNode_t first = ec::add_kernel_node(graph, {}, one, write_late, cells.data(), 3);
  cudaGraphNode_t second = ec::add_kernel_node(graph, {first}, early, read_twice, nullptr, nullptr);
  ec::check(cudaGraphInstantiate(&runnable, graph));
  ec::update_kernel_node(runnable, second, early, read_twice, cells.data(), cells.data() + 1);
  CHECK_THROWS_WITH(ec::update_kernel_node(runnable, second, one, read_twice, nullptr, nullptr),
                    says("programmatic_dependency"));
  ec::check(cudaGraphLaunch(runnable, stream));
  CHECK(cells.to_host() == values{3, 2, 3});
  ec::check(cudaGraphExecDestroy(runnable));
  ec::check(cudaGraphDestroy(graph));
}

TEST_CASE_METHOD(on_stream, "a run joins a capture, and native_handle is the last run", "[gpu]") {
  const device_array<int> total(1);
  ec::graph step;
  const auto run = [&](int digit) {
    step.run(stream, [&](recorder& g) {
      ec::launch(g, one, append{}, total.data(), digit, a_while);
      g.capture([&](cudaStream_t on) { ec::launch(on, one, append{}, total.data(), 0); });
    });
  };
  run(1);
  run(2);
  run_native(step.native_handle());
  CHECK(total.to_host() == values{10'20'20});
  ec::check(cudaMemset(total.data(), 0, 4));

  cudaGraph_t own = nullptr;
  ec::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ec::launch(stream, one, append{}, total.data(), 3, a_while);
  run(4);
  step.launch(stream);
  ec::launch(stream, one, append{}, total.data(), 5);
  ec::check(cudaStreamEndCapture(stream, &own));
  CHECK(total.to_host() == values{0});
  step.launch(stream);
  CHECK(step.statistics().builds == 1);
  step = {};
  run_native(own);
  CHECK(total.to_host() == values{40'3'40'40'5});
  ec::check(cudaGraphDestroy(own));
}

TEST_CASE_METHOD(on_stream, "graphs on two threads leave a third's capture open", "[gpu]") {
  const device_array<int> totals(2);
  ec::prepare(stream, one, append{}, totals.data(), 1);
  cudaGraph_t own = nullptr;
  ec::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  const auto work = [&](int* total) {
    ec::graph step;
    for (const int length : {1, 2, 2}) {
      step.run(cudaStreamPerThread, [&](recorder& g) {
        for (int digit = 1; digit < length; ++digit) ec::launch(g, one, append{}, total, digit);
        g.capture([&](cudaStream_t on) { ec::launch(on, one, append{}, total, length); });
      });
    }
  };
  std::thread second(work, totals.data() + 1);
  work(totals.data());
  second.join();
  CHECK(cudaStreamEndCapture(stream, &own) == cudaSuccess);
  CHECK(totals.to_host() == values{1'12'12, 1'12'12});
  ec::check(cudaGraphDestroy(own));
}
