// A histogram too large for one block, kept in the distributed shared memory of a cluster.
#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

#include "kernels/histogram.cuh"

namespace ec = echelon;

int main() try {
  if (common::gpu_generation() < 9) return common::no_gpu("GPU with clusters");
  const unsigned bins = 100'000;
  const std::size_t n = 500'009;
  const std::vector<unsigned> values = common::sample<unsigned>(n, bins);
  const common::device_array<unsigned> in(values);
  const common::device_array<unsigned> totals(bins);

  // [launch]
  auto h = ec::grid_dims(2) & ec::cluster_dims<4>() & ec::block_dims<512>();
  const auto share = ec::local<unsigned>(bins / h.count(ec::block, ec::cluster));  // 100 KB
  ec::launch(cudaStreamLegacy, h, histogram{}, in.data(), n, totals.data(), share);
  // [end]

  std::vector<unsigned> expected(bins);
  for (const unsigned value : values) ++expected[value];
  return common::verdict("histogram", totals.to_host() == expected);
} catch (const std::exception& error) {
  return common::failure(error);
}
