// What worker processes save, and how well the tuner chooses.
#include <algorithm>
#include <echelon/jit.hpp>
#include <memory>

#include "box_filter_source.embedded.hpp"
#include "common.hpp"
#include "compiling.hpp"
#include "gpu_time.hpp"

namespace ec = echelon;
namespace jit = echelon::jit;

namespace {

constexpr auto over_cub = R"(#include <cub/block/block_radix_sort.cuh>
template <int Threads, int Items> __global__ void sort(int* keys) {
  using sorter = cub::BlockRadixSort<int, Threads, Items>;
  __shared__ typename sorter::TempStorage storage;
  int own[Items];
  for (int i = 0; i < Items; ++i) own[i] = keys[threadIdx.x * Items + i];
  sorter(storage).Sort(own);
  for (int i = 0; i < Items; ++i) keys[threadIdx.x * Items + i] = own[i];
})";

jit::program new_program(std::string_view source) {
  return jit::program(unseen(std::string(source)), {.arch = "sm_90"});
}

void compile_sorts() {
  const jit::program program = new_program(over_cub);
  std::vector<std::shared_future<jit::kernel<>>> all;
  for (const auto& [threads, items] : jit::combinations({64, 128, 192, 256}, {1, 2, 3, 4, 5, 6}))
    all.push_back(program.kernel_async("sort<" + std::to_string(threads) + ", " +
                                       std::to_string(items) + '>'));
  for (const auto& future : all) future.get();
}

/// The example's filter, in 64 specialisations.
class filters {
  static constexpr int side = 4096;

  [[nodiscard]] auto launcher_of(unsigned x, unsigned y, int rows) const {
    const auto h =
        ec::block_dims(x, y) & ec::cover(side, side).per_block(x, y * static_cast<unsigned>(rows));
    return [this, h, kernel = program_.specialize("box_filter", 2, rows)](const auto& on) {
      ec::launch(on, h, kernel, static_cast<const float*>(in_.data()), out_.data(), side);
    };
  }

 public:
  [[nodiscard]] auto tune() const {
    const auto run = [&](auto& to, unsigned x, unsigned y, int rows) {
      launcher_of(x, y, rows)(to);
    };
    return jit::tune(stream_, "filter", space_, run, {.remember = false}).best();
  }

  void forget_code() { program_ = new_program(box_filter_source); }

  /// The time of the best candidate, and of the second worst winner of 20 tunings. Each is the
  /// median of 101 graphs of 20 launches, interleaved with all the other candidates'.
  [[nodiscard]] std::pair<double, double> best_and_winner() const {
    std::vector<std::size_t> winners(20);
    for (std::size_t& at : winners)
      at = static_cast<std::size_t>(std::ranges::find(space_, tune()) - space_.begin());
    const std::vector<double> seconds = exhaustive();
    std::ranges::sort(winners, {}, [&](std::size_t at) { return seconds[at]; });
    return {std::ranges::min(seconds), seconds[winners[18]]};
  }

 private:
  [[nodiscard]] std::vector<double> exhaustive() const {
    constexpr int launches = 20;
    std::vector<launcher> kept;
    std::vector<cudaGraphExec_t> graphs;
    graphs.reserve(space_.size());
    for (const auto& [x, y, rows] : space_)
      graphs.push_back(repeated(kept.emplace_back(launcher_of(x, y, rows)), launches, stream_));
    std::vector<std::vector<double>> times(graphs.size());
    for (int round = 0; round < 101; ++round) {
      for (std::size_t at = 0; at < graphs.size(); ++at)
        times[at].push_back(seconds_of(graphs[at], stream_) / launches);
    }
    std::vector<double> medians;
    for (std::vector<double>& own : times) {
      std::ranges::sort(own);
      medians.push_back(own[own.size() / 2]);
    }
    for (cudaGraphExec_t graph : graphs) ec::check(cudaGraphExecDestroy(graph));
    return medians;
  }

  jit::program program_ = new_program(box_filter_source);
  std::vector<std::tuple<unsigned, unsigned, int>> space_ =
      jit::combinations({16U, 32U, 64U, 128U}, {1U, 2U, 4U, 8U}, {1, 2, 4, 8});
  common::device_array<float> in_{common::sample<float>(std::size_t{side} * side, 256)};
  common::device_array<float> out_{std::size_t{side} * side};
  cudaStream_t stream_ = cudaStreamPerThread;
};

void add_tunings(int cores) {
  const auto work = std::make_shared<filters>();
  for (const auto& [row, count] : {std::pair("tuning/one_worker", 1), {"tuning/workers", cores}}) {
    add_wall_time(row, 3, [work, count] {
      start_cold(count);
      work->forget_code();
      (void)work->tune();
    });
  }
  const auto found = std::make_shared<std::optional<std::pair<double, double>>>();
  for (const bool is_best : {true, false}) {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the benchmark library owns it
    benchmark::RegisterBenchmark(
        is_best ? "winner/best" : "winner/tuned",
        [=](benchmark::State& state) {
          jit::set_workers(cores);
          if (!*found) *found = work->best_and_winner();
          for ([[maybe_unused]] auto _ : state)
            state.SetIterationTime(is_best ? (*found)->first : (*found)->second);
        })
        ->Iterations(1)
        ->Repetitions(2)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }
}

}  // namespace

void add_benchmarks(bool has_gpu) {
  use_empty_cache();
  const int cores = jit::get_workers();
  benchmark::AddCustomContext("workers", std::to_string(cores));

  add_wall_time("worker/program", 21, [] { (void)new_program(with_hierarchy).kernel("fill"); });
  add_wall_time("worker/cold", 21, [cores] {
    start_cold(cores);
    new_program(with_hierarchy).kernel_async("fill").get();
  });
  add_wall_time("cub/one", 5, [] { (void)new_program(over_cub).kernel("sort<128, 4>"); });
  add_wall_time("cub/async_24", 3, [cores] {
    start_cold(cores);
    compile_sorts();
  });
  if (has_gpu) add_tunings(cores);
}
