// Exits with the number of warps that echelon counts in a block of 64.
#ifdef INCLUDE_ECHELON
#include <echelon/echelon.hpp>
#else
import echelon;
#endif

namespace ec = echelon;

// A pass below sm_90 must read its own interface, or the assembler refuses the cluster's registers.
__global__ void cluster_ranks(unsigned* out) { *out = ec::cluster.rank(ec::block); }

int main(int argc, char**) try {
  auto h = ec::grid_dims(1) & ec::block_dims<64>();
  if (argc > 1) ec::launch(nullptr, h, cluster_ranks, nullptr);
  return h.count_as<int>(ec::warp, ec::block);
} catch (const ec::error&) {
  return 0;
}
