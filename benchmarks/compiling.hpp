#pragma once

// How the benchmarks time run-time compiles.

#include <benchmark/benchmark.h>

#include <echelon/jit/workers.hpp>
#include <functional>

#include "jit/support/files.hpp"

inline constexpr auto with_hierarchy = R"(#include <echelon/hierarchy.hpp>
using shape = decltype(echelon::grid_dims(1) & echelon::block_dims<128>());
__global__ void fill(shape h, int* x, int n) { for (int i : h.stride(n)) x[i] = 1; })";

/// The same code, as a source that no cache has seen.
inline std::string unseen(const std::string& source) {
  static int count = 0;
  return source + "\n__device__ int unseen = " + std::to_string(getpid()) + " + " +
         std::to_string(++count) + ';';
}

/// Ends the workers that there are.
inline void start_cold(int count) {
  echelon::jit::set_workers(0);
  echelon::jit::set_workers(count);
}

/// Gives its folder, which goes with the process.
inline const std::filesystem::path& use_empty_cache() {
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): the language makes this thread-safe
  static const echelon::detail::scratch_folder folder;
  setenv("ECHELON_CACHE_DIR", folder.path.c_str(), 1);
  return folder.path;
}

inline void add_wall_time(const std::string& name, int repetitions,
                          const std::function<void()>& work) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the benchmark library owns it
  benchmark::RegisterBenchmark(name,
                               [=](benchmark::State& state) {
                                 for ([[maybe_unused]] auto _ : state) work();
                               })
      ->Iterations(1)
      ->Repetitions(repetitions)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}
