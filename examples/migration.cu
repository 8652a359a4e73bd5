// One kernel, moved from <<<>>> to echelon a step at a time, and a launch that is refused.
#include <cuda.h>

#include <algorithm>
#include <iostream>

#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

namespace ec = echelon;

namespace {

// [before]
__global__ void increment(int* x, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) ++x[i];
}

void with_chevrons(cudaStream_t stream, int* x, unsigned n) {
  increment<<<(n + 255) / 256, 256, 0, stream>>>(x, n);
  ec::check(cudaGetLastError());
}
// [end]

// [same-kernel]
void with_launch(cudaStream_t stream, int* x, unsigned n) {
  ec::launch(stream, ec::block_dims<256>() & ec::cover(n), increment, x, n);
}
// [end]

// [functor]
struct incrementer {
  template <class H>
  __device__ void operator()(H h, int* x, unsigned n) const {
    for (const unsigned i : h.stride(n)) ++x[i];
  }
};

void with_functor(cudaStream_t stream, int* x, unsigned n) {
  ec::launch(stream, ec::block_dims<256>() & ec::cover(n), incrementer{}, x, n);
}
// [end]

// [dimensions]
void with_both(cudaStream_t stream, int* x, unsigned n) {
  const auto [grid, block] = ec::get_launch_dimensions(ec::block_dims<256>() & ec::cover(n));
  increment<<<grid, block, 0, stream>>>(x, n);
}
// [end]

bool is_refused(cudaStream_t stream, int* x, unsigned n) {
  // [refused]
  try {
    ec::launch(stream, ec::block_dims(1500) & ec::cover(n), incrementer{}, x, n);
  } catch (const ec::launch_error& refusal) {
    std::cout << refusal.what() << '\n';
    return refusal.code() == CUDA_ERROR_INVALID_VALUE;
  }
  // [end]
  return false;
}

}  // namespace

int main() try {
  const unsigned n = 1001;
  if (!is_refused(cudaStreamLegacy, nullptr, n)) return common::verdict("migration", false);
  if (common::gpu_generation() == 0) return common::no_gpu();
  const common::device_array<int> x(n);
  for (auto* step : {with_chevrons, with_launch, with_functor, with_both}) {
    step(cudaStreamLegacy, x.data(), n);
  }
  return common::verdict("migration", std::ranges::count(x.to_host(), 4) == n);
} catch (const std::exception& error) {
  return common::failure(error);
}
