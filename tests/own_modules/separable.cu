// With separable compilation, a module and its importer share device variables and functions.
#include "common.hpp"

import counters;

namespace {

__global__ void count_twice() {
  counters::count();
  atomicAdd(&counters::total, counters::step);
}

__global__ void report(int* out) {
  out[0] = counters::total;
  out[1] = counters::calls;
}

}  // namespace

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  const common::device_array<int> out(2);
  const int step = 5;
  cudaMemcpyToSymbol(counters::step, &step, sizeof step);
  count_twice<<<1, 32>>>();
  counters::count_thrice();
  report<<<1, 1>>>(out.data());
  return common::verdict("separable modules", out.to_host() == std::vector{335, 35});
} catch (const std::exception& error) {
  return common::failure(error);
}
