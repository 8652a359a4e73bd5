// A single-pass reduction: a cooperative launch whose grid is as large as the device can hold.
#include <iostream>
#include <numeric>

#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon.collectives;
#else
#include <echelon/collectives.hpp>
#include <echelon/echelon.hpp>
#endif

#include "kernels/reduction.cuh"

namespace ec = echelon;

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  using sum_type = reduction::sum_type;
  const std::size_t n = 3'000'017;
  const std::vector<unsigned> values = common::sample<unsigned>(n, 100'000);
  const common::device_array<unsigned> in(values);
  const common::device_array<sum_type> total(1);
  cudaStream_t stream = cudaStreamLegacy;

  // [fill-device]
  const auto block = ec::make_config(ec::block_dims<256>(), {.cooperative = true});
  const auto config =
      ec::fill_device(stream, block, reduction{}, in.data(), n, total.data(), total.data());

  const common::device_array<sum_type> partial(config.hierarchy.count(ec::block));
  ec::launch(stream, config, reduction{}, in.data(), n, partial.data(), total.data());
  // [end]

  std::cout << config << '\n';
  const sum_type expected = std::accumulate(values.begin(), values.end(), sum_type{0});
  return common::verdict("reduction", total.to_host()[0] == expected);
} catch (const std::exception& error) {
  return common::failure(error);
}
