// GPU time of the examples' kernels, beside handwritten twins that must give the same results.
#include <benchmark/benchmark.h>
#include <cooperative_groups.h>

#include <echelon/jit.hpp>

#include "box_filter_source.embedded.hpp"
#include "common.hpp"
#include "handwritten.cuh"
#include "kernels/box_filter.cuh"
#include "kernels/pipeline.cuh"
#include "kernels/reduction.cuh"
#include "kernels/stencil.cuh"

namespace ec = echelon;

namespace {

constexpr int side = 8192;
constexpr std::size_t n = std::size_t{side} * side;

using work = std::function<void()>;
using forms = std::vector<std::pair<std::string, work>>;

void time_on_gpu(benchmark::State& state, const work& launch) {
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  ec::check(cudaEventCreate(&start));
  ec::check(cudaEventCreate(&end));
  for ([[maybe_unused]] auto _ : state) {
    launch();  // keeps the GPU busy, so that the host's time is hidden
    ec::check(cudaEventRecord(start));
    launch();
    ec::check(cudaEventRecord(end));
    ec::check(cudaEventSynchronize(end));
    float milliseconds = 0;
    ec::check(cudaEventElapsedTime(&milliseconds, start, end));
    state.SetIterationTime(milliseconds / 1000);
  }
  ec::check(cudaEventDestroy(start));
  ec::check(cudaEventDestroy(end));
}

/// The forms of one kernel, each of which writes `out`.
template <class T>
void add_row(const std::string& row, const common::device_array<T>& out, const forms& all) {
  std::vector<T> first = out.to_host();
  for (const auto& [form, launch] : all) {
    ec::check(cudaMemset(out.data(), 0, first.size() * sizeof(T)));
    launch();
    ec::check(cudaGetLastError());
    if (form == all.front().first) first = out.to_host();
    const std::string name = row + '/' += form;
    if (out.to_host() != first) throw std::runtime_error(name + " gives another result");
    benchmark::RegisterBenchmark(name, time_on_gpu, launch)
        ->Iterations(3)
        ->Repetitions(101)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }
}

void add_stencil(const int* in) {
  static const common::device_array<int> out(n);
  add_row("stencil", out,
          {{"handwritten",
            [=] {
              handwritten::stencil<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(in, out.data(), side,
                                                                               side);
            }},
           {"echelon", [=] {
              ec::launch(nullptr, ec::cover(side, side), stencil{}, in, out.data(), side, side,
                         stencil::tile_type{});
            }}});
}

void add_reduction(const unsigned* in) {
  static const common::device_array<reduction::sum_type> total(1);
  const auto sums = ec::local<reduction::sum_type>(256);
  const auto config =
      ec::fill_device(nullptr, ec::make_config(ec::block_dims<256>(), {.cooperative = true}),
                      reduction{}, in, n, total.data(), total.data(), sums);
  const auto blocks = config.hierarchy.count_as<unsigned>(ec::block);
  static const common::device_array<reduction::sum_type> partial(blocks);
  const auto by_hand = [=] {
    cudaLaunchAttribute cooperative{};
    cooperative.id = cudaLaunchAttributeCooperative;
    cooperative.val.cooperative = 1;
    const cudaLaunchConfig_t raw{blocks, 256, 0, nullptr, &cooperative, 1};
    ec::check(
        cudaLaunchKernelEx(&raw, handwritten::reduction, in, n, partial.data(), total.data()));
  };
  const auto by_echelon = [=] {
    ec::launch(nullptr, config, reduction{}, in, n, partial.data(), total.data(), sums);
  };
  add_row("reduction", total, {{"handwritten", by_hand}, {"echelon", by_echelon}});
}

void add_histogram(const unsigned* in) {
  constexpr unsigned per_block = 25'000;
  constexpr unsigned clusters = 32;
  static const common::device_array<unsigned> totals(std::size_t{4} * per_block);
  ec::check(cudaFuncSetAttribute(handwritten::histogram,
                                 cudaFuncAttributeMaxDynamicSharedMemorySize, 4 * per_block));
  const auto h = ec::grid_dims(clusters) & ec::cluster_dims<4>() & ec::block_dims<512>();
  add_row("histogram", totals,
          {{"handwritten",
            [=] {
              handwritten::histogram<<<4 * clusters, 512, std::size_t{4} * per_block>>>(
                  in, n, totals.data(), per_block);
            }},
           {"echelon", [=] {
              ec::launch(nullptr, h, histogram{}, in, n, totals.data(),
                         ec::local<unsigned>(per_block));
            }}});
}

void add_pipeline(const int* in) {
  static const common::device_array<int> squares(n);
  static const common::device_array<int> out(n);
  const auto by_hand = [=] {
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t raw{n / 256, 256, 0, nullptr, &early, 1};
    handwritten::produce<<<n / 256, 256>>>(in, squares.data(), n);
    ec::check(cudaLaunchKernelEx(&raw, handwritten::consume, in, squares.data(), out.data(), n));
  };
  const auto by_echelon = [=] {
    const auto h = ec::block_dims<256>() & ec::cover(n);
    ec::launch(nullptr, h, produce{}, in, squares.data(), n);
    ec::launch(nullptr, ec::make_config(h, {.programmatic_dependency = true}), consume{}, in,
               squares.data(), out.data(), n);
  };
  add_row("pipeline", out, {{"handwritten", by_hand}, {"echelon", by_echelon}});
}

void add_filter(const float* in) {
  static const common::device_array<float> out(n);
  const auto grid = ec::cover(side, side).per_block(32, 8 * filter_rows);
  const auto h = ec::block_dims(32, 8) & grid;
  const auto kernel = ec::jit::program(box_filter_source).specialize("box_filter", 2);
  const auto by_hand = [=] {
    handwritten::box_filter<<<dim3(side / 32, side / 32), dim3(32, 8)>>>(in, out.data(), side);
  };
  const auto ahead_of_time = [=] {
    ec::launch(nullptr, ec::block_dims<32, 8>() & grid, box_filter<2>{}, in, out.data(), side);
  };
  const auto specialized = [=] { ec::launch(nullptr, h, kernel, in, out.data(), side); };
  const auto unspecialized = [=] {
    ec::launch(nullptr, h, any_box_filter<>, in, out.data(), side, 2, ec::local<float>(36 * 36));
  };
  add_row("filter", out,
          {{"handwritten", by_hand},
           {"echelon", ahead_of_time},
           {"specialized", specialized},
           {"unspecialized", unspecialized}});
}

}  // namespace

void add_benchmarks(bool has_gpu) {
  if (!has_gpu) return;
  static const common::device_array<int> cells(common::sample<int>(n, 1000));
  static const common::device_array<unsigned> values(common::sample<unsigned>(n, 100'000));
  static const common::device_array<float> pixels(common::sample<float>(n, 256));
  add_stencil(cells.data());
  add_reduction(values.data());
  add_histogram(values.data());
  add_pipeline(cells.data());
  add_filter(pixels.data());
}
