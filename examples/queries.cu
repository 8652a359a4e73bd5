// What a hierarchy knows: at compile time, on the host and in a kernel.
#include <numeric>

#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

namespace ec = echelon;

namespace {

// [kernel]
using shape = decltype(ec::grid_dims(1, 1) & ec::block_dims<32, 8>());

__global__ void number_cells(shape h, int* cells, unsigned width, unsigned height) {
  static_assert(h.count(ec::warp, ec::block) == 8);
  const auto at = h.index();
  if (at.x >= width || at.y >= height) return;
  cells[at.y * width + at.x] = static_cast<int>(at.y * width + at.x);
}
// [end]

/// Four blocks that work on one patch.
struct team_level : ec::hierarchy_level {
  using product_type = unsigned;
  using allowed_above = ec::allowed_levels<ec::grid_level>;
  using allowed_below = ec::allowed_levels<ec::block_level>;
};

constexpr auto teams = ec::grid_dims(10) &
                       ec::level_dimensions<team_level, ec::dimensions<unsigned, 2, 2>>{} &
                       ec::block_dims<64>();
static_assert(teams.count(ec::thread, team_level{}) == 256 && teams.count(ec::block) == 40);

bool counts_agree(int n) {
  // [make]
  auto h = ec::make_hierarchy(ec::grid_dims(n), ec::cluster_dims<4>(), ec::block_dims<32, 8>());

  static_assert(h.count(ec::thread, ec::cluster) == 1024);  // h is not constexpr, but this part is
  static_assert(decltype(h)::static_count(ec::thread, ec::grid) == ec::dynamic);
  static_assert(sizeof(h) == sizeof(unsigned));  // only n is stored

  const dim3 blocks = h.extents(ec::block, ec::grid);  // 4n by 1 by 1
  // [end]
  return blocks.x == 4 * static_cast<unsigned>(n) && blocks.y == 1;
}

}  // namespace

int main() try {
  if (!counts_agree(10)) return common::verdict("queries", false);
  if (common::gpu_generation() == 0) return common::no_gpu();
  const unsigned width = 100;
  const unsigned height = 30;
  std::vector<int> expected(std::size_t{width} * height);
  const common::device_array<int> cells(expected);

  // [kernel]
  ec::launch(nullptr, ec::block_dims<32, 8>() & ec::cover(width, height), number_cells,
             cells.data(), width, height);
  // [end]

  std::iota(expected.begin(), expected.end(), 0);
  return common::verdict("queries", cells.to_host() == expected);
} catch (const std::exception& error) {
  return common::failure(error);
}
