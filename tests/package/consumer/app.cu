// Starts on any machine, and launches where there is a GPU.
#include <cuda_runtime_api.h>

#if defined(__NVCC__) || defined(INCLUDE_ECHELON)
#include <echelon/echelon.hpp>
#else
import echelon;
#endif

namespace ec = echelon;

int main() try {
  auto h = ec::grid_dims(2) & ec::block_dims<64>();
  static_assert(h.count(ec::warp, ec::block) == 2);
  if (int device = 0; cudaGetDevice(&device) != cudaSuccess) return h.count() == 128 ? 0 : 1;

  unsigned* out = nullptr;
  ec::check(cudaMallocManaged(&out, h.count() * sizeof *out));
  ec::launch(nullptr, h, [=] __device__(decltype(h) own) { out[own.rank()] = threadIdx.x; });
  ec::check(cudaDeviceSynchronize());
  return out[127] == 63 ? 0 : 1;
} catch (const ec::error&) {
  return 1;
}
