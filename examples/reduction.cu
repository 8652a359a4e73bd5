// A sum and a running sum over the whole grid, each in one launch.
#include <numeric>

#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon.collectives;
#else
#include <echelon/echelon.hpp>
#include <echelon/grid_value.hpp>
#endif

#include "kernels/whole_grid.cuh"

namespace ec = echelon;

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  const std::size_t n = 3'000'017;
  std::vector<int> values = common::sample<int>(n, 500);
  const common::device_array<int> in(values), out(n);
  cudaStream_t stream = nullptr;

  // [sum-launch]
  ec::grid_value<int> sum;
  const auto h = ec::block_dims<256>() & ec::cover(n).per_thread(16).resident();
  ec::launch(stream, h, sum_all{}, in.data(), n, sum);
  const int total = sum.get(stream);
  // [end]

  ec::launch(stream, h, running_sum{}, in.data(), n, out.data(), sum);
  std::partial_sum(values.begin(), values.end(), values.begin());
  return common::verdict("reduction", total == values.back() && out.to_host() == values);
} catch (const std::exception& error) {
  return common::failure(error);
}
