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
      g.capture([&](cudaStream_t on) {
        return cudaMemcpyAsync(copied.data() + slot, sums.data() + slot, 4, cudaMemcpyDefault, on);
      });
    });
    ec::check(cudaStreamSynchronize(stream));
    return copied;
  };
  CHECK(run(ones, 100'000, 0) == values{1'000'007, 0});
  CHECK(run(twos, 90'000, 1) == values{1'000'007, 1'800'007});
  CHECK(step.statistics().builds == 1);
  CHECK(run(twos, 3, 0) == values{67, 1'800'007});  // CUB takes another kernel
}

TEST_CASE_METHOD(on_stream, "a pageable source is read at its step, as on a stream", "[gpu]") {
  const device_array<int> cells(8);
  const auto copy = [](const ec::graph::position& at, int* to, const int* from) {
    at.capture(
        [=](cudaStream_t on) { return cudaMemcpyAsync(to, from, 4, cudaMemcpyDefault, on); });
  };
  ec::graph step;
  int passed_on = 0;
  for (const int base : {10, 20}) {
    step.run(stream, [&](recorder& g) {
      ec::launch(g, one, append{}, cells.data() + 7, 0, 1'000'000);
      for (int value = base; value < base + 3; ++value)
        copy(g, cells.data() + value - base, &value);
      copy(g, &passed_on, cells.data() + 1);
      copy(g, cells.data() + 3, &passed_on);
    });
    CHECK(cells.to_host() == values{base, base + 1, base + 2, base + 1, 0, 0, 0, 0});
  }
  CHECK(step.statistics().builds == 1);

  for (const int base : {10, 20}) {
    step.run(stream, [&](recorder& g) {
      values rows{base, 0, 0, base + 5};
      g.capture([&](cudaStream_t on) {
        return cudaMemcpy2DAsync(cells.data() + 4, 4, rows.data(), 12, 4, 2, cudaMemcpyDefault, on);
      });
      rows.assign(4, -1);
    });
    CHECK(cells.to_host() == values{20, 21, 22, 21, base, base + 5, 0, 0});
  }

  const auto from_local = [&](cudaStream_t on) {
    const int gone = 1;
    ec::check(cudaMemcpyAsync(cells.data(), &gone, 4, cudaMemcpyDefault, on));
  };
  CHECK_THROWS_WITH(step.run(stream, [&](recorder& g) { g.capture(from_local); }),
                    says("a variable of capture's own function"));
  const auto to_local = [&](recorder& g) {
    int gone = 0;
    copy(g, &gone, cells.data());
  };
  CHECK_THROWS_WITH(step.run(stream, to_local), says("a variable of the graph's body"));
  const auto staged_twice = [&](cudaStream_t on) {
    for (passed_on = 0; passed_on < 2; ++passed_on)
      ec::check(cudaMemcpyAsync(cells.data() + passed_on, &passed_on, 4, cudaMemcpyDefault, on));
  };
  CHECK_THROWS_WITH(step.run(stream, [&](recorder& g) { g.capture(staged_twice); }),
                    says("the same pageable memory"));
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
