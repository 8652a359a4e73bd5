// Exits with 0 if a device function from another file gives the right ranks, and with 4 for no GPU.
#include <cuda_runtime_api.h>
#ifdef INCLUDE_ECHELON
#include <echelon/echelon.hpp>
#else
import echelon;
#endif

namespace ec = echelon;

__device__ unsigned rank_from_elsewhere();

__global__ void add_ranks(unsigned* sum) { atomicAdd(sum, rank_from_elsewhere()); }

int main() try {
  unsigned* sum = nullptr;
  if (cudaMallocHost(&sum, sizeof *sum) != cudaSuccess) return 4;
  *sum = 0;
  ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims<64>(), add_ranks, sum);
  ec::check(cudaDeviceSynchronize());
  return *sum == 63 * 64 / 2 ? 0 : 1;
} catch (const ec::error&) {
  return 2;
}
