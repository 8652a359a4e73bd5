#pragma once

#include <chrono>

#include "../gpu_time.hpp"

/// Times `times` calls on a stream until the GPU has done them, so the slower of the host and the
/// GPU counts. Each call does `units` of what is reported.
inline void add_stream_benchmark(const std::string& name, const launcher& launch, int times,
                                 int units = 1) {
  const auto run = [=](benchmark::State& state) {
    using clock = std::chrono::steady_clock;
    cudaStream_t stream = cudaStreamPerThread;
    for ([[maybe_unused]] auto _ : state) {
      launch(stream);
      echelon::check(cudaStreamSynchronize(stream));
      const auto start = clock::now();
      for (int call = 0; call < times; ++call) launch(stream);
      echelon::check(cudaStreamSynchronize(stream));
      state.SetIterationTime(std::chrono::duration<double>(clock::now() - start).count() / times /
                             units);
    }
  };
  benchmark::RegisterBenchmark(name, run)->Iterations(1)->Repetitions(15)->UseManualTime()->Unit(
      benchmark::kMicrosecond);
}

void add_solver_benchmarks();
