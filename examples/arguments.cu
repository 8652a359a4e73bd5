// A table that stays in parameter space, and a buffer that reaches the kernel as a pointer.
#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

namespace ec = echelon;

// [functor]
struct palette {
  float shades[256];
};

struct paint {
  static constexpr int min_blocks_per_multiprocessor = 4;
  static constexpr bool restrict_pointers = true;

  __device__ void operator()(ec::any_hierarchy auto h, const palette& colors, const int* codes,
                             float* out, int n) const {
    for (const auto t : ec::tiles<4>(h, ec::grid, n))
      t.store(out, ec::map([&](int code) { return colors.shades[code]; }, t.load(codes)));
  }
};
// [end]

// [buffer]
namespace common {

template <class T>
T* to_kernel_argument(CUstream, const device_array<T>& array) {
  return array.data();
}

}  // namespace common

void paint_all(const palette& colors, const common::device_array<int>& codes,
               const common::device_array<float>& out, int n) {
  ec::launch(nullptr, ec::block_dims<256>() & ec::cover(n).per_thread(4), paint{}, colors, codes,
             out, n);
}
// [end]

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  const int n = 100'001;
  palette colors{};
  for (int i = 0; i < 256; ++i) colors.shades[i] = static_cast<float>(i) / 2;
  const std::vector<int> codes = common::sample<int>(n, 256);
  const common::device_array<float> out(n);
  paint_all(colors, common::device_array<int>(codes), out, n);

  std::vector<float> expected;
  expected.reserve(n);
  for (const int code : codes) expected.push_back(colors.shades[code]);
  return common::verdict("arguments", out.to_host() == expected);
} catch (const std::exception& error) {
  return common::failure(error);
}
