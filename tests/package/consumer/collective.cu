// Starts on any machine, and launches where there is a GPU.
#include <cuda_runtime_api.h>

#if defined(__NVCC__) || defined(INCLUDE_ECHELON)
#include <echelon/collectives.hpp>
#include <echelon/echelon.hpp>
#else
import echelon.collectives;
#endif

namespace ec = echelon;

struct sum_of_ranks {
  template <class H>
  __device__ void operator()(H h, unsigned* out) const {
    *out = ec::reduce(h, ec::block, threadIdx.x);
  }
};

int main() try {
  if (int device = 0; cudaGetDevice(&device) != cudaSuccess) return 0;
  unsigned* out = nullptr;
  ec::check(cudaMallocManaged(&out, sizeof *out));
  ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims(100), sum_of_ranks{}, out);
  ec::check(cudaDeviceSynchronize());
  return *out == 4950 ? 0 : 1;
} catch (const ec::error&) {
  return 1;
}
