#pragma once

// How the benchmarks time work on the GPU.

#include <benchmark/benchmark.h>

#include <echelon/check.hpp>
#include <functional>
#include <string>

using launcher = std::function<void(cudaStream_t)>;

/// In a graph, so that the host's time does not count even for a kernel of microseconds.
inline cudaGraphExec_t repeated(const launcher& launch, int times, cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  echelon::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < times; ++i) launch(stream);
  echelon::check(cudaStreamEndCapture(stream, &graph));
  echelon::check(cudaGraphInstantiate(&runnable, graph));
  echelon::check(cudaGraphDestroy(graph));
  return runnable;
}

inline double seconds_of(cudaGraphExec_t graph, cudaStream_t stream) {
  using echelon::check;
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  check(cudaGraphLaunch(graph, stream));  // fills the caches, and keeps the GPU busy
  check(cudaEventRecord(start, stream));
  check(cudaGraphLaunch(graph, stream));
  check(cudaEventRecord(end, stream));
  check(cudaEventSynchronize(end));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, end));
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(end));
  return milliseconds / 1000;
}

inline void time_on_gpu(benchmark::State& state, const launcher& launch, int times) {
  cudaStream_t stream = cudaStreamPerThread;
  cudaGraphExec_t graph = repeated(launch, times, stream);
  for ([[maybe_unused]] auto _ : state) state.SetIterationTime(seconds_of(graph, stream) / times);
  echelon::check(cudaGraphExecDestroy(graph));
}

/// Times a graph of `times` launches, `repetitions` times.
inline void add_gpu_benchmark(const std::string& name, const launcher& launch, int times,
                              int repetitions) {
  benchmark::RegisterBenchmark(name, time_on_gpu, launch, times)
      ->Iterations(1)
      ->Repetitions(repetitions)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}
