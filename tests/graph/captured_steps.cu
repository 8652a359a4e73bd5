// Copies, CUB and allocations as steps of a graph.
#include <cub/device/device_reduce.cuh>
#include <numeric>

#include "graph/gpu.hpp"

TEST_CASE_METHOD(on_stream, "a changed pointer or size in a captured step takes effect", "[gpu]") {
  const device_array<int> ones(values(100'000, 1));
  const device_array<int> twos(values(100'000, 2));
  const device_array<int> sums(2);
  const device_array<char> scratch(1 << 20);
  values copied(2);
  ec::graph step;
  const auto run = [&](const device_array<int>& in, int n, int slot) {
    step.run(stream, [&](recorder& g) {
      g.capture([&](cudaStream_t on) {
        std::size_t bytes = scratch.size();
        return cub::DeviceReduce::Sum(scratch.data(), bytes, in.data(), sums.data() + slot, n, on);
      });
      ec::launch(g, one, append{}, sums.data() + slot, 7);
      g.copy(copied.data() + slot, sums.data() + slot, 1);
    });
    return copied;
  };
  CHECK(run(ones, 100'000, 0) == values{1'000'007, 0});
  CHECK(run(twos, 90'000, 1) == values{1'000'007, 1'800'007});
  CHECK(step.statistics().builds == 1);
  CHECK(run(twos, 3, 0) == values{67, 1'800'007});  // CUB takes another kernel
}

TEST_CASE_METHOD(on_stream, "a copy reads a pageable source at its step, as on a stream", "[gpu]") {
  const device_array<int> cells(5);
  const device_array<int> large(1 << 20);
  ec::graph step;
  for (const int base : {10, 20, 30}) {
    step.run(stream, [&](recorder& g) {
      ec::launch(g, one, append{}, cells.data() + 4, 0, 20'000'000);
      g.capture([](cudaStream_t on) { return cudaLaunchHostFunc(on, [](void*) {}, nullptr); });
      for (int value = base; value < base + 3; ++value)
        g.copy(cells.data() + value - base, &value, 1);
      g.copy(large.data(), values(large.size(), base).data(), large.size());
      g.copy(cells.data() + 3, large.data() + large.size() - 1, 1);
      ec::launch(g, one, append{}, cells.data() + 3, 1);
    });
  }
  CHECK(step.statistics().builds == 1);
  step = {};
  CHECK(cells.to_host() == values{30, 31, 32, 301, 0});
}

TEST_CASE_METHOD(on_stream, "a captured step takes pinned memory, and refuses pageable", "[gpu]") {
  const device_array<int> cells(values{1, 2});
  int* pinned = nullptr;
  ec::check(cudaMallocHost(&pinned, sizeof(int)));
  ec::graph step;
  const auto copy = [&](int* to, const int* from, cudaMemcpyKind kind) {
    step.run(stream, [&](recorder& g) {
      g.capture([&](cudaStream_t on) { return cudaMemcpyAsync(to, from, 4, kind, on); });
    });
  };
  values host(1);
  CHECK_THROWS_WITH(copy(cells.data(), host.data(), cudaMemcpyDefault), says("pageable"));
  CHECK_THROWS_WITH(copy(cells.data(), host.data(), cudaMemcpyHostToDevice), says("pageable"));
  CHECK_THROWS_WITH(copy(host.data(), cells.data(), cudaMemcpyDeviceToHost), says("pageable"));
  copy(pinned, cells.data(), cudaMemcpyDeviceToHost);
  copy(cells.data() + 1, pinned, cudaMemcpyDefault);
  CHECK(cells.to_host() == values{1, 1});
  ec::check(cudaFreeHost(pinned));
}

TEST_CASE_METHOD(on_stream, "a fill takes values of any size, and follows them", "[gpu]") {
  ec::graph step;
  const device_array<double> cells(100'002);
  for (const double value : {1.5, 2.5, 0.0, -1.0}) {
    std::vector<double> expected(cells.size(), value);
    expected.front() = expected.back() = 0;
    step.run(stream, [&](recorder& g) { g.fill(cells.data() + 1, value, cells.size() - 2); });
    CHECK((cells.to_host() == expected));
  }
  CHECK(step.statistics().builds == 3);
}

TEST_CASE_METHOD(on_stream, "runs that allocate may be replaced while they wait", "[gpu]") {
  const device_array<int> total(1);
  ec::prepare(stream, one, append{}, total.data(), 0);
  ec::launch(stream, one, append{}, total.data(), 0, 300'000'000);
  ec::graph step;
  const auto run = [&](int digit, bool frees) {
    step.run(stream, [&](recorder& g) {
      int* scratch = nullptr;
      g.capture([&](cudaStream_t on) { return cudaMallocAsync(&scratch, 4, on); });
      g.copy(scratch, total.data(), 1);
      ec::launch(g, one, append{}, scratch, digit);
      g.copy(total.data(), scratch, 1);
      if (frees) g.capture([&](cudaStream_t on) { return cudaFreeAsync(scratch, on); });
    });
  };
  for (int digit = 1; digit < 9; ++digit) run(digit, true);
  CHECK_THROWS_WITH(run(9, false), says("no step of the run frees"));
  step = {};
  CHECK(total.to_host() == values{12'345'678});
}

TEST_CASE_METHOD(on_stream, "a captured step may allocate", "[gpu]") {
  const device_array<int> total(1);
  ec::graph step;
  const auto run = [&](int digit) {
    step.run(stream, [&](recorder& g) {
      g.capture([&](cudaStream_t on) {
        int* scratch = nullptr;
        ec::check(cudaMallocAsync(&scratch, 4, on));
        ec::check(cudaMemcpyAsync(scratch, total.data(), 4, cudaMemcpyDefault, on));
        ec::launch(on, one, append{}, scratch, digit);
        ec::check(cudaMemcpyAsync(total.data(), scratch, 4, cudaMemcpyDefault, on));
        ec::check(cudaFreeAsync(scratch, on));
      });
      ec::launch(g, one, append{}, total.data(), 0);
    });
  };
  run(1);
  run(2);
  step.launch(stream);
  CHECK(step.native_handle() != nullptr);

  cudaGraph_t own = nullptr;
  ec::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK_THROWS_WITH(step.launch(stream), says("allocates memory", "Call run again"));
  run(3);
  ec::check(cudaStreamEndCapture(stream, &own));
  run_native(own);
  CHECK(total.to_host() == values{10'20'20'30});
  ec::check(cudaGraphDestroy(own));
}

TEST_CASE_METHOD(on_stream, "one step's allocation serves later ones", "[gpu]") {
  const device_array<int> total(1);
  ec::graph step;
  for (const int digit : {1, 2}) {
    step.run(stream, [&](recorder& g) {
      int* scratch = nullptr;
      g.capture([&](cudaStream_t on) {
        ec::check(cudaMallocAsync(&scratch, 4, on));
        return cudaMemsetAsync(scratch, 0, 4, on);
      });
      ec::launch(g, one, append{}, scratch, digit);
      g.capture([&](cudaStream_t on) {
        ec::check(cudaMemcpyAsync(total.data(), scratch, 4, cudaMemcpyDefault, on));
        return cudaFreeAsync(scratch, on);
      });
    });
    CHECK(total.to_host() == values{digit});
  }
}

TEST_CASE_METHOD(on_stream, "a step that cannot be captured is refused", "[gpu][refused]") {
  const device_array<int> total(1);
  ec::graph step;
  const auto run = [&](int digit, bool waits) {
    step.run(stream, [&](recorder& g) {
      g.capture([&](cudaStream_t on) {
        ec::launch(on, one, append{}, total.data(), digit);
        if (waits) cudaStreamSynchronize(on);
      });
    });
  };
  run(1, false);
  CHECK_THROWS_WITH(run(2, true), says("cannot capture", "no synchronising"));
  CHECK(cudaGetLastError() == cudaErrorStreamCaptureUnsupported);
  step.launch(stream);
  run(3, false);
  CHECK(total.to_host() == values{113});
}
