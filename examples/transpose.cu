// A transposition through a callable's shared_storage, whose size follows from the block.
#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

namespace ec = echelon;

// [storage]
/// Each block turns a square as wide as itself.
struct transpose {
  template <class H>
  struct shared_storage {
    static constexpr auto side =
        H::template extents_type<ec::thread_level, ec::block_level>::static_extent(0);
    static_assert(side != ec::dynamic, "transpose needs a static block");
    float tile[side][side + 1];
  };

  template <class H>
  __device__ void operator()(H h, shared_storage<H>& shared, const float* in, float* out, int nx,
                             int ny) const {
    constexpr int side = shared_storage<H>::side;
    const int left = static_cast<int>(h.index(ec::block).x) * side;
    const int top = static_cast<int>(h.index(ec::block).y) * side;
    const int width = min(side, nx - left);
    const int height = min(side, ny - top);

    for (const auto [x, y] : h.stride({width, height}, ec::thread, ec::block))
      shared.tile[y][x] = in[(top + y) * nx + left + x];
    h.sync(ec::block);
    for (const auto [y, x] : h.stride({height, width}, ec::thread, ec::block))
      out[(left + x) * ny + top + y] = shared.tile[y][x];
  }
};
// [end]

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  constexpr int nx = 1000;
  constexpr int ny = 333;
  const std::vector<float> cells = common::sample<float>(std::size_t{nx} * ny, 1'000'003);
  const common::device_array<float> in(cells);
  const common::device_array<float> out(cells.size());

  // [launch]
  ec::launch(cudaStreamLegacy, ec::block_dims<64, 4>() & ec::cover(nx, ny).per_block(64, 64),
             transpose{}, in.data(), out.data(), nx, ny);
  // [end]

  std::vector<float> expected(cells.size());
  for (std::size_t at = 0; at < cells.size(); ++at) expected[at % nx * ny + at / nx] = cells[at];
  return common::verdict("transpose", out.to_host() == expected);
} catch (const std::exception& error) {
  return common::failure(error);
}
