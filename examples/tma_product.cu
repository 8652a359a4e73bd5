// A pipelined product on Hopper, whose TMA descriptors stay in parameter space.
#include "kernels/hopper.cuh"
#include "products.hpp"

#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

#include "kernels/tma_product.cuh"

namespace ec = echelon;

int main() try {
  if (common::gpu_generation() < 9) return common::no_gpu("GPU with TMA");
  const int n = 1024;
  const std::vector<float> left = common::sample<float>(std::size_t{n} * n, 5);
  const std::vector<float> right = common::sample<float>(left.size(), 3);
  const common::device_array<unsigned short> a(common::as_halves(left));
  const common::device_array<unsigned short> b(common::as_halves(right));
  const common::device_array<float> c(left.size());

  ec::launch(nullptr, ec::block_dims<256>() & ec::cover(n, n).per_block(128, 128), tma_product{},
             common::tensor_map(a.data(), n), common::tensor_map(b.data(), n), c.data(), n,
             tma_product::pipeline{}, tma_product::barriers{});
  return common::verdict("tma_product", common::is_product(left, right, c.to_host(), n, true));
} catch (const std::exception& error) {
  return common::failure(error);
}
