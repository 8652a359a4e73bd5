// A tiled stencil on a size that is no multiple of the tile.
#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

#include "kernels/stencil.cuh"

namespace ec = echelon;

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  const int nx = 1001;
  const int ny = 333;
  const std::vector<int> cells = common::sample<int>(std::size_t{nx} * ny, 1000);
  const common::device_array<int> in(cells);
  const common::device_array<int> out(cells.size());

  ec::launch(cudaStreamLegacy, ec::cover(nx, ny), stencil{}, in.data(), out.data(), nx, ny,
             stencil::tile_type{});

  const auto at = [&](int x, int y) {
    const int cell = y * nx + x;
    return x >= 0 && x < nx && y >= 0 && y < ny ? cells[static_cast<std::size_t>(cell)] : 0;
  };
  std::vector<int> expected;
  for (int y = 0; y < ny; ++y) {
    for (int x = 0; x < nx; ++x) {
      expected.push_back(at(x, y) + at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1));
    }
  }
  return common::verdict("stencil", out.to_host() == expected);
} catch (const std::exception& error) {
  return common::failure(error);
}
