// Graphs across refusals, contexts and resets, and while their runs are in flight.
#include "support/green_stream.hpp"
// This one imports.
#include "graph/gpu.hpp"

namespace {

/// Its launch passes an empty callable and a hierarchy, beside an argument that is an object.
struct with_objects {
  struct pair {
    int digit, unused;
  };
  int* number;

  __device__ void operator()(auto h, const pair& given,
                             ec::local_accessor<int, ec::dynamic>) const {
    if (h.is_first()) *number = given.digit;
  }
};

__global__ void mark_multiprocessor(int* marks) {
  unsigned own = 0;
  asm("mov.u32 %0, %%smid;" : "=r"(own));
  marks[own] = 1;
  for (const long long end = clock64() + 100'000; clock64() < end;) {
  }
}

/// Each block adds the number of all blocks, once they have all been counted.
struct count_together {
  __device__ void operator()(auto h, int* counts) const {
    if (h.is_first(ec::thread, ec::block)) atomicAdd(counts, 1);
    h.sync(ec::grid);
    if (h.is_first(ec::thread, ec::block)) atomicAdd(counts + 1, counts[0]);
  }
};

[[gnu::noinline]] void soil_stack(int with) {
  volatile char bytes[16'384];
  for (volatile char& each : bytes) each = static_cast<char>(with);
}

void run_digit(ec::graph& step, cudaStream_t stream, int* number, int digit) {
  step.run(stream, [&](recorder& g) {
    ec::launch(g, one, append{}, number, digit);
    g.capture([&](cudaStream_t on) { ec::launch(on, one, append{}, number, 0); });
  });
}

}  // namespace

TEST_CASE_METHOD(on_stream, "a graph may change or end while its runs wait", "[gpu]") {
  const device_array<int> total(1);
  ec::prepare(stream, one, append{}, total.data(), 0);
  ec::launch(stream, one, append{}, total.data(), 0, 200'000'000);
  {
    ec::graph step;
    for (const int digit : {1, 2, 3}) run_digit(step, stream, total.data(), digit);
    step.run(stream, [&](recorder& g) { ec::launch(g, one, append{}, total.data(), 4); });
  }
  CHECK(total.to_host() == values{10'20'30'4});
}

TEST_CASE_METHOD(on_stream, "what echelon itself passes has no stray bytes", "[gpu]") {
  need_gpu(9);
  const device_array<int> total(1);
  ec::graph step;
  for (const int dirt : {1, 2, 3}) {
    step.run(stream, [&](recorder& g) {
      const auto launch = [&](const auto& h) {
        soil_stack(dirt);
        ec::launch(g, h, with_objects{total.data()}, with_objects::pair{7, 0}, ec::local<int>(3));
      };
      launch(ec::grid_dims<2>() & ec::block_dims<32>());
      launch(ec::grid_dims<2>() & ec::cluster_dims(2) & ec::block_dims<32>());
      launch(ec::cover(100) & ec::block_dims(8, 4));
    });
  }
  CHECK(total.to_host() == values{7});
  CHECK(step.statistics().updated_nodes == 0);
}

TEST_CASE_METHOD(on_stream, "a cooperative grid synchronises in each size that it is updated to",
                 "[gpu]") {
  ec::graph step;
  for (const int blocks : {2, 100, 7, 0, 50}) {
    const device_array<int> counts(4);
    const auto config =
        ec::make_config(ec::grid_dims(blocks) & ec::block_dims<64>(), {.cooperative = true});
    step.run(stream, [&](recorder& g) {
      ec::launch(g, config, count_together{}, counts.data());
      g.capture(
          [&](cudaStream_t on) { ec::launch(on, config, count_together{}, counts.data() + 2); });
    });
    CHECK(counts.to_host() == values{blocks, blocks * blocks, blocks, blocks * blocks});
  }
  CHECK(step.statistics().builds == 3);
}

TEST_CASE_METHOD(on_stream, "the driver's refusal in a graph has a stream's explanation",
                 "[gpu][refused]") {
  const device_array<int> total(1);
  ec::graph step;
  const auto run = [&](int digit, int blocks) {
    step.run(stream, [&](recorder& g) {
      const auto h = ec::grid_dims(blocks) & ec::block_dims<32>();
      ec::launch(g, one, append{}, total.data(), digit);
      ec::launch(g, ec::make_config(h, {.cooperative = true}), append{}, total.data(), 0);
    });
  };
  run(1, 2);
  CHECK_THROWS_WITH(run(2, 1'000'000), says("cannot launch append", "fill_device"));
  step.launch(stream);
  run(3, 4);
  CHECK(total.to_host() == values{10'10'30});
}

TEST_CASE("a graph moves to another context, and outlives it", "[gpu][contexts]") {
  need_gpu();
  int* total = nullptr;
  ec::check(cudaHostAlloc(&total, sizeof(int), cudaHostAllocPortable));
  *total = 0;
  CUcontext other = nullptr;
  cudaStream_t stream = nullptr;
  ec::check(
      driver_call<CUresult (*)(CUcontext*, unsigned, CUdevice)>("cuCtxCreate", 3020)(&other, 0, 0));
  ec::check(cudaStreamCreate(&stream));
  ec::check(DRIVER_CALL(cuCtxPopCurrent, 4000)(nullptr));

  ec::graph step;
  ec::graph left_behind;
  run_digit(step, nullptr, total, 1);
  ec::check(cudaDeviceSynchronize());
  CHECK_THROWS_WITH(step.launch(stream), says("another device or context"));
  run_digit(step, stream, total, 2);
  run_digit(left_behind, stream, total, 3);
  ec::check(cudaStreamSynchronize(stream));
  ec::check(DRIVER_CALL(cuCtxDestroy, 4000)(other));
  run_digit(step, nullptr, total, 4);
  ec::check(cudaDeviceSynchronize());
  CHECK(*total == 10'20'30'40);
  ec::check(cudaFreeHost(total));
}

TEST_CASE("a graph on a green context's stream keeps to its multiprocessors", "[gpu][contexts]") {
  need_gpu(9);
  ec::graph step;
  const auto h = ec::grid_dims(1000) & ec::block_dims<256>();
  const auto marked_by = [](cudaStream_t stream, const auto& launch) {
    const device_array<int> marks(1024);
    launch(marks.data());
    ec::check(cudaStreamSynchronize(stream));
    return std::ranges::count(marks.to_host(), 1);
  };
  const auto on = [&](cudaStream_t stream) {
    return marked_by(stream,
                     [&](int* marks) { ec::launch(stream, h, mark_multiprocessor, marks); });
  };
  const auto through_graph = [&](cudaStream_t stream) {
    return marked_by(stream, [&](int* marks) {
      step.run(stream, [&](recorder& g) {
        ec::launch(g, h, mark_multiprocessor, marks);
        g.capture([&](cudaStream_t to) { ec::launch(to, h, mark_multiprocessor, marks); });
      });
    });
  };
  for (int life = 0; life < 2; ++life) {
    CHECK(through_graph(nullptr) == on(nullptr));
    const green_stream green;
    CHECK(through_graph(green.get()) == 16);
    CHECK(through_graph(nullptr) == on(nullptr));
    CHECK(through_graph(green.get()) == 16);
  }
}

TEST_CASE("a graph runs again after cudaDeviceReset", "[gpu][contexts]") {
  need_gpu();
  ec::graph step;
  for (const int digit : {1, 2}) {
    {
      const device_array<int> total(1);
      run_digit(step, nullptr, total.data(), digit);
      CHECK(step.native_handle() != nullptr);
      CHECK(total.to_host() == values{digit * 10});
    }
    ec::check(cudaDeviceReset());
    CHECK_THROWS_WITH(step.launch(nullptr), says("before a reset"));
  }
}
