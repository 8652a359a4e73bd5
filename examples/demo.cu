// The shape of a launch as a type: checked at compile time, printed, launched and verified.
#include <iostream>

#include "common.hpp"

#ifdef ECHELON_IMPORT
// [front-page]
import echelon;
// [end]
#else
#include <echelon/echelon.hpp>
#endif

// [front-page]
namespace ec = echelon;

struct scale {
  template <class H>
  __device__ void operator()(H h, float* x, std::size_t n) const {
    static_assert(H::static_count(ec::thread, ec::block) % 32 == 0, "scale needs whole warps");
    for (auto i : h.stride(n)) x[i] *= 2;
  }
};

void double_all(cudaStream_t stream, float* x, std::size_t n) {
  ec::launch(stream, ec::block_dims<256>() & ec::cover(n), scale{}, x, n);
}
// [end]

int main() try {
  const std::size_t n = 1'000'003;
  auto h = ec::block_dims<256>() & ec::cover(n);
  constexpr auto threads = h.count(ec::thread, ec::block);
  constexpr auto warps = h.count(ec::warp, ec::block);
  static_assert(threads == 256 && warps == 8);

#ifdef ECHELON_IMPORT
  std::cout << "This CUDA file says `import echelon;`.\n";
#else
  std::cout << "This CUDA file includes echelon, since its compiler cannot import.\n";
#endif
  std::cout << "Hierarchy:       " << h << " (" << sizeof(h) << " bytes)\n"
            << "At compile time: " << threads << " threads and " << warps << " warps per block\n"
            << "At run time:     " << h.count() << " threads for " << n << " elements\n";
  if (common::gpu_generation() == 0) return common::no_gpu_in_demo();

  std::vector<float> values = common::sample<float>(n, 1000);
  const common::device_array<float> x(values);
  double_all(cudaStreamLegacy, x.data(), n);
  for (float& value : values) value *= 2;
  return common::verdict("demo", x.to_host() == values);
} catch (const std::exception& error) {
  return common::failure(error);
}
