#pragma once

#include <echelon/hierarchy/hierarchy_dimensions.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// States each rule that keeps a hierarchy from being launched.
template <class H>
ECHELON_HOST_DEVICE constexpr bool launchable() {
  using traits = hierarchy_traits<H>;
  constexpr bool has_grid = traits::template has<grid_level>;
  constexpr bool has_block =
      traits::template has<block_level> && traits::template knows<thread_level>;
  static_assert(has_grid, "echelon: a launch needs a grid; add grid_dims or cover");
  static_assert(has_block, "echelon: a launch needs a block of threads; add block_dims");
  static_assert(height<typename traits::top> <= grid_height,
                "echelon: a launch ends at the grid; launch fragment(thread, grid)");
  if constexpr (has_grid && has_block) {
    // Levels that each keep their limits can break them together.
    using threads = static_extents<typename traits::shape_type, thread_height, block_height>;
    using blocks = static_extents<typename traits::shape_type, block_height, grid_height>;
    using unit = typename cover_traits<stored_type<grid_level, H>>::unit;
    return span<typename traits::shape_type, unit, grid_level>::ordered &&
           static_limits<block_height, threads::x, threads::y, threads::z>::hold &&
           static_limits<grid_height, blocks::x, blocks::y, blocks::z>::hold;
  } else {
    return false;
  }
}

}  // namespace ECHELON_DETAIL

/// What `<<<grid, block>>>` takes.
struct launch_dimensions {
  dim3 grid;
  dim3 block;
};

/// The dimensions of a launch with clusters. `grid` counts blocks, as CUDA's launch calls do.
struct cluster_launch_dimensions {
  dim3 grid;
  dim3 cluster;
  dim3 block;
};

/// `[grid, block]`, or `[grid, cluster, block]` if `h` has a cluster level.
template <detail::hierarchy_value H>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto get_launch_dimensions(const H& h) {
  using namespace detail;
  static_assert(launchable<H>());
  const dim3 blocks = detail::extents_between<u64, block_height, grid_height>(&h);
  const dim3 threads = detail::extents_between<u64, thread_height, block_height>(&h);
  if constexpr (has_level<cluster_level, H>) {
    return cluster_launch_dimensions{
        blocks, detail::extents_between<u64, block_height, cluster_height>(&h), threads};
  } else {
    return launch_dimensions{blocks, threads};
  }
}

}  // namespace echelon
