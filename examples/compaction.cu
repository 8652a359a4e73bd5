// Stream compaction: keeps the values below a limit, in order, in one launch.
#include <algorithm>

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
  std::vector<int> values = common::sample<int>(n, 1000);
  const common::device_array<int> in(values), out(n);
  cudaStream_t stream = nullptr;

  ec::grid_value<int> kept;
  const auto h = ec::block_dims<256>() & ec::cover(n).per_thread(16);
  ec::launch(stream, h, keep_below{}, in.data(), n, 400, out.data(), kept);

  std::erase_if(values, [](int x) { return x >= 400; });
  std::vector<int> got = out.to_host();
  got.resize(static_cast<std::size_t>(kept.get(stream)));
  return common::verdict("compaction", got == values);
} catch (const std::exception& error) {
  return common::failure(error);
}
