// A matrix product through two accessors, with a second launch bound.
#include "products.hpp"

#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

#include "kernels/tiled_product.cuh"

namespace ec = echelon;

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  const int n = 1024;
  const std::vector<float> left = common::sample<float>(std::size_t{n} * n, 5);
  const std::vector<float> right = common::sample<float>(left.size(), 3);
  const common::device_array<float> a(left);
  const common::device_array<float> b(right);
  const common::device_array<float> c(left.size());

  const auto h = ec::block_dims<16, 16>() & ec::cover(n, n).per_block(128, 128);
  const tiled_product::tile tile;
  // [inspect]
  const ec::kernel_report report =
      ec::inspect(nullptr, h, tiled_product{}, a.data(), b.data(), c.data(), n, tile, tile);
  std::puts(ec::to_string(report).c_str());
  // [end]
  ec::launch(nullptr, h, tiled_product{}, a.data(), b.data(), c.data(), n, tile, tile);
  return common::verdict("tiled_product", common::is_product(left, right, c.to_host(), n));
} catch (const std::exception& error) {
  return common::failure(error);
}
