#pragma once

// The limits that every GPU shares. Those of one kernel or one device are found at launch.

#include <echelon/hierarchy/level_order.hpp>

namespace echelon::ECHELON_DETAIL {

inline constexpr u32 max_block_threads = 1024;
inline constexpr u32 max_block_z = 64;
inline constexpr u32 max_grid_x = 2147483647;
inline constexpr u32 max_grid_yz = 65535;

/// The name and the range of one axis of the level at `level_height`.
ECHELON_HOST_DEVICE constexpr quantity axis_limits(int level_height, int axis) {
  if (level_height == block_height) {
    if (axis == 2) return {"the block's z extent", 1, max_block_z};
    return {axis == 0 ? "the block's x extent" : "the block's y extent", 1, max_block_threads};
  }
  if (level_height == grid_height) {
    if (axis == 0) return {"the grid's x extent", 0, max_grid_x};
    return {axis == 1 ? "the grid's y extent" : "the grid's z extent", 0, max_grid_yz};
  }
  const bool is_cluster = level_height == cluster_height;
  return {is_cluster ? "a cluster's extent" : "a level's extent", 1,
          axis == 0 ? max_grid_x : max_grid_yz};
}

/// States each limit that static extents break. A dynamic axis is at least 1.
template <int Height, size_t X, size_t Y, size_t Z>
struct static_limits {
  static constexpr size_t x = X == dynamic ? 1 : X;
  static constexpr size_t y = Y == dynamic ? 1 : Y;
  static constexpr size_t z = Z == dynamic ? 1 : Z;
  static constexpr bool is_block = Height == block_height;
  static constexpr bool is_grid = Height == grid_height;

  static_assert(x > 0 && y > 0 && z > 0, "echelon: a static extent is at least 1");
  static_assert(!is_block || z <= max_block_z, "echelon: a block's z extent is at most 64");
  static_assert(!is_block || (x <= max_block_threads && y <= max_block_threads &&
                              x * y * z <= max_block_threads),
                "echelon: a block has at most 1024 threads");
  static_assert(!is_grid || x <= max_grid_x,
                "echelon: a grid's x extent is at most 2147483647 blocks");
  static_assert(!is_grid || (y <= max_grid_yz && z <= max_grid_yz),
                "echelon: a grid's y and z extents are at most 65535 blocks");
  static_assert(x <= largest<u32> && y <= largest<u32> && z <= largest<u32>,
                "echelon: a static extent fits 32 bits");

  static constexpr bool hold = true;
};

}  // namespace echelon::ECHELON_DETAIL
