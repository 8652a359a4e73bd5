// Google Benchmark's main, with every row interleaved with the others.
#include <benchmark/benchmark.h>

#include "common.hpp"

/// Each program defines this. With no GPU it adds what it can.
void add_benchmarks(bool has_gpu);

int main(int argc, char** argv) try {
  std::string interleave = "--benchmark_enable_random_interleaving";
  std::string only_summaries = "--benchmark_report_aggregates_only";
  std::vector<char*> arguments{argv[0], interleave.data(), only_summaries.data()};
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  argc = static_cast<int>(arguments.size());
  benchmark::Initialize(&argc, arguments.data());

  // The rows have clusters.
  const bool has_gpu = common::gpu_generation() >= 9;
  if (cudaDeviceProp device{}; has_gpu && cudaGetDeviceProperties(&device, 0) == cudaSuccess) {
    benchmark::AddCustomContext("gpu", device.name);
  }
  add_benchmarks(has_gpu);
  if (!has_gpu) std::puts("There is no GPU with clusters here, so its rows are left out.");
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
} catch (const std::exception& error) {
  return common::failure(error);
}
