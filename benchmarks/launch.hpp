#pragma once

// What the rows of the launch benchmark share.

#include <benchmark/benchmark.h>
#include <cuda_runtime_api.h>

#include <string>

inline constexpr unsigned blocks = 4;
inline constexpr unsigned threads = 128;
inline constexpr unsigned cluster_blocks = 2;
inline constexpr unsigned shared_floats = 25'000;

cudaStream_t stream_of(int thread);

/// Registers `launch(stream)` as `name`. A batch is too short to fill the driver's queue, so this
/// times the host, and the wait for the GPU comes after it.
template <class Launch>
void add_launch(const std::string& name, const Launch& launch, int host_threads = 1) {
  benchmark::RegisterBenchmark(
      name,
      [launch = launch](benchmark::State& state) mutable {
        cudaStream_t stream = stream_of(state.thread_index());
        for (int warm = 0; warm < 10; ++warm) launch(stream);
        cudaStreamSynchronize(stream);
        for ([[maybe_unused]] auto _ : state) launch(stream);
        if (cudaStreamSynchronize(stream) != cudaSuccess || cudaGetLastError() != cudaSuccess) {
          state.SkipWithError("a launch failed");
        }
      })
      ->Iterations(200)
      ->Repetitions(host_threads == 1 ? 1001 : 301)
      ->Threads(host_threads)
      ->UseRealTime();
}

/// The rows of `cuda::launch`.
void add_peer_launches();
