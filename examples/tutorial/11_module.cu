#include <cstdio>

import sums;

namespace ec = echelon;

int main() try {
  unsigned* sum = nullptr;
  ec::check(cudaMallocManaged(&sum, sizeof *sum));
  *sum = 0;
  ec::launch(nullptr, ec::grid_dims(4) & ec::block_dims<256>(), sum_ranks{}, sum);
  ec::check(cudaDeviceSynchronize());
  std::printf("The ranks from 0 to 1023 add up to %u\n", *sum);
} catch (const ec::error& error) {
  std::puts(error.what());
  return 1;
}
