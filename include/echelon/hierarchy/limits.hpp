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

enum class broken_limit : unsigned char { none, empty, block_z, block, grid_x, grid_yz, width };

/// The least that a static or dynamic extent can be.
ECHELON_HOST_DEVICE constexpr size_t least_extent(size_t extent) {
  return extent == dynamic ? 1 : extent;
}

ECHELON_HOST_DEVICE constexpr broken_limit broken_by(int level_height, size_t x, size_t y,
                                                     size_t z) {
  x = least_extent(x);
  y = least_extent(y);
  z = least_extent(z);
  if (x == 0 || y == 0 || z == 0) return broken_limit::empty;
  if (level_height == block_height) {
    if (z > max_block_z) return broken_limit::block_z;
    if (x > max_block_threads || y > max_block_threads || x * y * z > max_block_threads) {
      return broken_limit::block;
    }
  } else if (level_height == grid_height) {
    if (x > max_grid_x) return broken_limit::grid_x;
    if (y > max_grid_yz || z > max_grid_yz) return broken_limit::grid_yz;
  }
  return (x | y | z) > largest<u32> ? broken_limit::width : broken_limit::none;
}

template <broken_limit Broken>
struct limit_check {
  static_assert(Broken != broken_limit::empty, "echelon: a static extent is at least 1");
  static_assert(Broken != broken_limit::block_z, "echelon: a block's z extent is at most 64");
  static_assert(Broken != broken_limit::block, "echelon: a block has at most 1024 threads");
  static_assert(Broken != broken_limit::grid_x,
                "echelon: a grid's x extent is at most 2147483647 blocks");
  static_assert(Broken != broken_limit::grid_yz,
                "echelon: a grid's y and z extents are at most 65535 blocks");
  static_assert(Broken != broken_limit::width, "echelon: a static extent fits 32 bits");

  static constexpr bool hold = true;
};

/// States a limit that static extents break.
template <int Height, size_t X, size_t Y, size_t Z>
using static_limits = limit_check<broken_by(Height, X, Y, Z)>;

}  // namespace echelon::ECHELON_DETAIL
