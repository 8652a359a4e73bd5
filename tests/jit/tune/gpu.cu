// The tuner on a real device.
#include <atomic>
#include <chrono>
#include <thread>

#include "support/jit.hpp"

namespace {

constexpr auto one = ec::grid_dims(1) & ec::block_dims<1>();

/// About a quarter of a millisecond for each unit.
__global__ void spin(long long units) {
  for (const auto start = clock64(); clock64() - start < 500'000 * units;) {
  }
}

struct tuning_on_gpu : on_gpu {
  cudaStream_t stream = nullptr;
  cudaStream_t other = nullptr;

  tuning_on_gpu() {
    for (cudaStream_t* own : {&stream, &other})
      ec::check(cudaStreamCreateWithFlags(own, cudaStreamNonBlocking));
  }
  ~tuning_on_gpu() {
    for (cudaStream_t own : {stream, other}) cudaStreamDestroy(own);
  }

  static auto spinning_on(cudaStream_t on) {
    return [on](int units) { ec::launch(on, one, spin, units); };
  }
};

}  // namespace

TEST_CASE_METHOD(tuning_on_gpu, "a candidate with no work fails, and the least work wins",
                 "[gpu]") {
  const auto empty = jit::tune(stream, "empty", {128, 1024}, [&](int threads) {
    ec::launch(stream, ec::grid_dims(600 / threads) & ec::block_dims(threads), spin, 1);
  });
  CHECK(empty.best() == 128);
  CHECK(empty.failed.size() == 1);

  const auto chevrons = jit::tune(stream, "chevrons", {-1, 0, 1}, [&](int units) {
    if (units >= 0) spin<<<1, 1, 0, stream>>>(units);
  });
  CAPTURE(chevrons.table());
  CHECK(chevrons.best() == 0);
  CHECK(chevrons.failed.size() == 1);

  const device_array<int> word(1);
  const auto memsets = jit::tune(stream, "memsets", {0UL, 4UL}, [&](std::size_t bytes) {
    ec::check(cudaMemsetAsync(word.data(), 0, bytes, stream));
  });
  CAPTURE(memsets.table());
  CHECK(memsets.best() == 4);
  CHECK(memsets.failed.size() == 1);
}

TEST_CASE_METHOD(tuning_on_gpu, "a refused <<<>>> that run does not check fails its candidate",
                 "[gpu]") {
  const auto result = jit::tune(stream, "refused", {2048U, 32U, 0U, 4096U}, [&](unsigned threads) {
    spin<<<1, 1, 0, stream>>>(0);
    spin<<<1, threads, 0, stream>>>(1);
    if (threads == 0) ec::check(cudaPeekAtLastError());
  });
  CHECK(result.best() == 32);
  REQUIRE(result.failed.size() == 3);
  CHECK_THAT(result.failed[2].failure, says("cudaErrorInvalid", "did not check"));
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE_METHOD(tuning_on_gpu, "tunings on two threads take turns", "[gpu]") {
  std::atomic<int> overlaps = 0;
  const auto tune_on = [&](cudaStream_t own, cudaStream_t beside) {
    const auto run = [&](int units) {
      if (cudaStreamQuery(beside) != cudaSuccess) ++overlaps;
      spinning_on(own)(units);
    };
    return jit::tune(own, "turns", {9, 4}, run, {.remember = false}).best();
  };
  auto second = std::async(std::launch::async, tune_on, other, stream);
  CHECK(tune_on(stream, other) == 4);
  CHECK(second.get() == 4);
  CHECK(overlaps == 0);
}

TEST_CASE_METHOD(tuning_on_gpu, "the host's time counts only if run waits, on any kind of stream",
                 "[gpu]") {
  for (cudaStream_t on : {stream, cudaStreamLegacy, cudaStreamPerThread}) {
    for (const bool waits : {false, true}) {
      const auto run = [&](int units) {
        ec::launch(on, one, spin, units);
        if (waits) ec::check(cudaStreamSynchronize(on));
        if (units == 1) std::this_thread::sleep_for(std::chrono::milliseconds(20));
        ec::launch(on, one, spin, units);
      };
      const auto result = jit::tune(on, "slow", {9, 1}, run, {.remember = false, .repeats = 3});
      CAPTURE(result.table());
      CHECK(result.best() == (waits ? 9 : 1));
      CHECK(result.note.empty() != waits);
    }
  }
}

TEST_CASE_METHOD(tuning_on_gpu, "another stream is refused, unless it is forked and joined",
                 "[gpu]") {
  CHECK_THROWS_WITH(jit::tune(stream, "stream", {9, 1}, spinning_on(other)),
                    says("another stream"));
  cudaEvent_t event = nullptr;
  ec::check(cudaEventCreate(&event));
  const auto follow = [&](cudaStream_t later, cudaStream_t earlier) {
    ec::check(cudaEventRecord(event, earlier));
    ec::check(cudaStreamWaitEvent(later, event));
  };
  const auto joined = jit::tune(stream, "stream", {9, 1}, [&](int units) {
    follow(other, stream);
    spinning_on(other)(units);
    follow(stream, other);
  });
  const auto waited = jit::tune(stream, "overlap", {false, true}, [&](bool forks) {
    if (forks) follow(other, stream);
    spinning_on(forks ? other : stream)(forks ? 5 : 4);
    spinning_on(stream)(forks ? 5 : 4);
    follow(stream, other);
    ec::check(cudaStreamSynchronize(stream));
  });
  CAPTURE(waited.table());
  CHECK(waited.best());
  ec::check(cudaEventDestroy(event));
  CHECK(!joined.from_cache);
  CHECK(joined.ranked.size() == 2);
  CHECK(joined.best() == 1);
}

TEST_CASE_METHOD(tuning_on_gpu, "tune leaves a capture open, on its stream or another", "[gpu]") {
  CHECK(jit::tune(stream, "capture", {2, 1}, spinning_on(stream)).best() == 1);
  ec::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK_THROWS_WITH(jit::tune(stream, "capture", {2, 1}, spinning_on(stream)), says("captured"));
  CHECK(jit::tune(other, "capture", {2, 1}, spinning_on(other)).from_cache);
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
  cudaGraphDestroy(graph);
}

TEST_CASE_METHOD(tuning_on_gpu, "a recording is timed with all its steps, on any kind of stream",
                 "[gpu]") {
  const device_array<int> words(1000);
  for (cudaStream_t on : {stream, cudaStreamLegacy, cudaStreamPerThread}) {
    const auto run = [&](ec::graph::recorder& to, int launched, int captured) {
      to.fill(words.data(), launched, 1000);
      ec::launch(to, one, spin, launched);
      to.capture([&](cudaStream_t own) { spin<<<1, 1, 0, own>>>(captured); });
    };
    const auto result = jit::tune(on, "steps", jit::combinations({4, 1}, {2, 8}), run,
                                  {.remember = false, .repeats = 3});
    CAPTURE(result.table());
    CHECK(result.best() == std::tuple(1, 2));
    CHECK(result.ranked.at(3).candidate == std::tuple(4, 8));
    CHECK(result.note.empty());
  }
}

TEST_CASE_METHOD(tuning_on_gpu, "specialisations compile in workers, and are reset and checked",
                 "[gpu]") {
  const jit::program program(R"(
    template <int Step> struct count {
      __device__ void operator()(auto, int* total) const { atomicAdd(total, Step); } };)");
  const device_array<int> total(1);
  const auto run = [&](auto& to, int threads, int step) {
    ec::launch(to, ec::grid_dims(1) & ec::block_dims(threads), program.specialize("count", step),
               total.data());
  };
  const std::uint64_t before = builds();
  for (const bool is_second : {false, true}) {
    const auto result =
        jit::tune(stream, "count", jit::combinations({32, 64}, {1, 2}), run,
                  {.reset = [&] { ec::check(cudaMemset(total.data(), 0, sizeof(int))); },
                   .check = [&] { return total.to_host()[0] == 64; },
                   .cold_cache = true});
    CAPTURE(result.table());
    CHECK(result.ranked.size() == 2);
    CHECK(result.failed.size() == 2);
    CHECK(result.note.empty());
    CHECK(result.from_cache == is_second);
    CHECK(builds() == before + 4);
  }
}

TEST_CASE_METHOD(tuning_on_gpu, "a search goes on in a second call, and each size has its winner",
                 "[gpu]") {
  const auto space = jit::combinations({1, 2, 3, 4}, {1, 2, 3});
  for (const int size : {1, 4}) {
    const auto run = [&](auto& to, int x, int y) {
      ec::launch(to, one, spin, std::abs(x - size) + y);
    };
    const jit::tune_options options{.repeats = 3, .trials = 6, .problem = {size}};
    CHECK(jit::tune(stream, "sizes", space, run, options).ranked.size() == 6);
    CHECK(jit::tune(other, "sizes", space, run, options).complete);
  }
  const jit::winners best(stream, "sizes", space);
  CHECK(best.nearest({1.5}) == std::tuple(1, 1));
  CHECK(best.nearest({3}) == std::tuple(4, 1));
}
