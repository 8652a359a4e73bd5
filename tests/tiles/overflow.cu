// A range that does not fit its tile ends the kernel with both numbers, in a release build too.
// That ends the process's use of the GPU, so it is a program of its own.
#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

namespace ec = echelon;

namespace {

struct doubles {
  __device__ void operator()(auto h, float* x, long long n) const {
    const auto t = ec::tile<4, 2>(h, ec::block, n);
    if (t.index(7) < n) x[t.index(7)] *= 2;  // it asks for nothing that depends on the length
  }
};

}  // namespace

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  const common::device_array<float> x(400);
  const auto h = ec::grid_dims(1) & ec::block_dims(50);
  ec::launch(nullptr, h, doubles{}, x.data(), 400);
  ec::check(cudaDeviceSynchronize());
  ec::launch(nullptr, h, doubles{}, x.data(), (1LL << 32) + 5);
  return common::verdict("overflow", cudaDeviceSynchronize() == cudaErrorAssert);
} catch (const std::exception& error) {
  return common::failure(error);
}
