// Grid values on streams, in graphs and captures, and over their lifetimes.
#include <cuda_fp16.h>

#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <thread>

#define TEST_COLLECTIVES
#include "graph/gpu.hpp"
// The kernels need the import.
#include "kernels/whole_grid.cuh"

namespace {

constexpr auto threads = ec::block_dims<256>();

auto over(std::size_t n) { return threads & ec::cover(n).per_thread(16); }

struct with_range : on_stream {
  static constexpr std::size_t n = 3'000'017;
  std::vector<int> given = common::sample<int>(n, 100);
  device_array<int> in{given};
  device_array<int> out{n};

  [[nodiscard]] int sum_of(std::size_t count) const {
    return std::accumulate(given.data(), given.data() + count, 0);
  }
};

struct copy_result {
  template <class T>
  __device__ void operator()(auto h, ec::grid_result<T> total, T* to) const {
    const T got = total.get(h);
    if (h.is_first()) *to = got;
  }
};

/// The host never learns the length.
struct scan_kept {
  __device__ void operator()(auto h, const int* in, ec::grid_result<int> n, int* out,
                             ec::grid_reducer<int> sum) const {
    running_sum<>{}(h, in, static_cast<std::size_t>(n.get(h)), out, sum);
  }
};

/// Writes which thread had each element.
struct scan_and_sign {
  __device__ void operator()(auto h, const int* in, std::size_t n, int* out,
                             ec::grid_reducer<int> sum) const {
    for (const auto t : ec::tiles<4>(h, ec::grid, n))
      t.store(out, ec::map([&](int) { return h.rank(); }, sum.scan(t, t.load(in)).before));
  }
};

struct add_rank {
  template <class T, class Op>
  __device__ void operator()(auto h, ec::grid_reducer<T, Op> total) const {
    total.add(h, static_cast<T>(static_cast<float>(h.rank() % 7 + 1)));
  }
};

struct all_but_one {
  __device__ void operator()(auto h, ec::grid_reducer<int> sum) const {
    if (h.rank(ec::block) != 3) sum.add(h, 1);
  }
};

/// The second pointer in a reducer is to the value's memory.
struct show_link {
  __device__ void operator()(auto, ec::grid_reducer<int> sum, std::uintptr_t* to) const {
    memcpy(static_cast<void*>(to), static_cast<const void*>(&sum), 2 * sizeof(void*));
  }
};

struct times_modulo {
  unsigned modulus;
  __device__ unsigned operator()(unsigned a, unsigned b) const { return a * b % modulus; }
};

using line = decltype(ec::grid_dims(1) & ec::block_dims<256>());

__global__ void as_function(line h, const int* in, std::size_t n, ec::grid_reducer<int> sum) {
  sum_all<>{}(h, in, n, sum);
}

}  // namespace

TEST_CASE_METHOD(on_stream, "10,000 runs of a float sum give the same bits, to any reader",
                 "[gpu]") {
  std::vector<float> given = common::sample<float>(1'000'003, 1'000'003);
  for (float& each : given) each = std::sin(each) * 1000;
  const device_array<float> in(given);
  const device_array<float> totals(10'000);
  ec::grid_value<float> sum;
  for (const int blocks : {245, 500, 4000}) {
    for (std::size_t run = 0; run < totals.size(); ++run) {
      ec::launch(stream, threads & ec::grid_dims(blocks), sum_all<>{}, in.data(), in.size(), sum);
      ec::launch(stream, ec::grid_dims(1) & ec::block_dims(1 + run % 40), copy_result{},
                 sum.result(), totals.data() + run);
    }
    const float total = sum.get(stream);
    CHECK((totals.to_host() == std::vector<float>(totals.size(), total)));
    CHECK(std::abs(total - std::accumulate(given.begin(), given.end(), 0.0)) < 2);
  }

  const device_array<float> out(given.size());
  ec::launch(stream, over(in.size()), running_sum<>{}, in.data(), in.size(), out.data(), sum);
  const std::vector<float> first = out.to_host();
  for (const int blocks : {245, 245, 7, 100}) {
    ec::launch(stream, threads & ec::grid_dims(blocks), running_sum<>{}, in.data(), in.size(),
               out.data(), sum);
    CHECK((out.to_host() == first));
  }
}

TEST_CASE_METHOD(with_range, "in a cooperative launch, a loop that scans keeps its order",
                 "[gpu]") {
  ec::grid_value<int> sum;
  const auto h = threads & ec::grid_dims(50);
  for (const bool cooperative : {true, false, true}) {
    ec::launch(stream, ec::make_config(h, {.cooperative = cooperative}), scan_and_sign{}, in.data(),
               n, out.data(), sum);
    CHECK(sum.get(stream) == sum_of(n));
  }
  values signers(n);
  for (std::size_t at = 0; at < n; ++at) signers[at] = static_cast<int>(at / 4 % h.count());
  CHECK((out.to_host() == signers));
}

TEST_CASE_METHOD(with_range, "an empty range leaves the identity", "[gpu]") {
  ec::grid_value<int> sum;
  ec::grid_value<int> kept;
  ec::graph step;
  for (const std::size_t count : {n, std::size_t{0}, n, std::size_t{0}}) {
    ec::launch(stream, over(count), sum_all<>{}, in.data(), count, sum);
    CHECK(sum.get(stream) == sum_of(count));
    step.run(stream, [&](recorder& g) {
      ec::launch(g, over(count), keep_below<>{}, in.data(), count, 100, out.data(), kept);
      ec::launch(g, over(n), scan_kept{}, out.data(), kept.result(), out.data(), sum);
    });
    CHECK(kept.get(stream) == static_cast<int>(count));
    CHECK(sum.get(stream) == sum_of(count));
  }

  ec::grid_value<float, ec::minimum> least;
  ec::launch(stream, over(9), add_rank{}, least);
  CHECK(least.get(stream) == 1);
  ec::launch(stream, over(0), add_rank{}, least);
  CHECK(least.get(stream) == std::numeric_limits<float>::infinity());
}

TEST_CASE_METHOD(on_stream, "a grid value takes halves, and an operation with state", "[gpu]") {
  ec::grid_value<__half> halves;
  ec::launch(stream, ec::grid_dims(100) & ec::block_dims<70>(), add_rank{}, halves);
  CHECK(static_cast<float>(halves.get(stream)) == 28'000);

  ec::grid_value<unsigned, times_modulo> product(times_modulo{1009});
  ec::launch(stream, ec::grid_dims(3) & ec::block_dims<70>(), add_rank{}, product);
  unsigned expected = 1;
  for (unsigned rank = 0; rank < 210; ++rank) expected = expected * (rank % 7 + 1) % 1009;
  CHECK(product.get(stream) == expected);
}

TEST_CASE_METHOD(with_range, "a graph and a capture keep a grid value's memory", "[gpu]") {
  const device_array<int> totals(2);
  std::optional<ec::grid_value<int>> sum(std::in_place);
  const auto work = [&](const auto& to, int* total) {
    ec::launch(to, over(n), as_function, in.data(), n, *sum);
    ec::launch(to, one, copy_result{}, sum->result(), total);
  };
  cudaGraph_t captured = nullptr;
  ec::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work(stream, totals.data());
  CHECK_THROWS_WITH(sum->get(stream), says("stream capture"));
  ec::grid_value<int> dropped;
  ec::launch(cudaStreamPerThread, over(n), as_function, in.data(), n, dropped);
  dropped = {};
  ec::check(cudaStreamEndCapture(stream, &captured));
  ec::graph step;
  step.run(stream, [&](recorder& g) { work(g, totals.data() + 1); });
  ec::launch(stream, threads & ec::grid_dims(100'000), sum_all<>{}, in.data(), n, *sum);
  CHECK(sum->get(stream) == sum_of(n));
  sum.reset();

  ec::check(cudaMemsetAsync(totals.data(), 0, 2 * sizeof(int), stream));
  run_native(captured);
  step.launch(stream);
  CHECK(totals.to_host() == values{sum_of(n), sum_of(n)});
  ec::check(cudaGraphDestroy(captured));
}

TEST_CASE_METHOD(with_range, "a grid value may end while its launch is in flight", "[gpu]") {
  for (int round = 0; round < 3; ++round) {
    ec::grid_value<int> sum;
    ec::launch(stream, over(n), running_sum<>{}, in.data(), n, out.data(), sum);
    ec::launch(stream, one, append{}, out.data(), 0, 20'000'000);
    ec::launch(stream, over(n), running_sum<>{}, in.data(), n, out.data(), sum);
  }
  CHECK(out.to_host().back() == sum_of(n));
}

TEST_CASE_METHOD(on_stream, "a thread that has made no CUDA call frees a grid value", "[gpu]") {
  const device_array<std::uintptr_t> seen(2);
  ec::grid_value<int> sum;
  ec::launch(stream, one, show_link{}, sum, seen.data());
  const auto is_allocated = [memory = std::bit_cast<void*>(seen.to_host()[1])] {
    cudaPointerAttributes found{};
    ec::check(cudaPointerGetAttributes(&found, memory));
    return found.type == cudaMemoryTypeDevice;
  };
  CHECK(is_allocated());
  std::thread([&] { sum = {}; }).join();
  CHECK_FALSE(is_allocated());
}

TEST_CASE_METHOD(with_range, "scans on several streams and threads disturb none", "[gpu]") {
  std::vector<int> wrong(4);
  const auto work = [&](int own) {
    cudaStream_t on = nullptr;
    ec::check(cudaStreamCreateWithPriority(&on, cudaStreamNonBlocking, -own));
    const std::size_t count = n - 1000 * static_cast<std::size_t>(own);
    const int expected = sum_of(count);
    const device_array<int> to(n);
    ec::grid_value<int> sum;
    for (int round = 0; round < 200; ++round) {
      ec::launch(on, threads & ec::cover(count).resident(), running_sum<1, 1>{}, in.data(), count,
                 to.data(), sum);
      wrong[static_cast<std::size_t>(own)] += sum.get(on) == expected ? 0 : 1;
    }
    ec::check(cudaStreamDestroy(on));
  };
  std::vector<std::thread> all;
  all.reserve(wrong.size());
  for (int own = 0; own < 4; ++own) all.emplace_back(work, own);
  for (std::thread& each : all) each.join();
  CHECK(wrong == values(4));
}

TEST_CASE_METHOD(on_stream, "get names a launch in which only some blocks added", "[gpu]") {
  for (const int blocks : {10, 1000}) {
    ec::grid_value<int> sum;
    ec::launch(stream, threads & ec::grid_dims(blocks), all_but_one{}, sum);
    CHECK_THROWS_WITH(sum.get(stream), says("only some blocks"));
  }
}
