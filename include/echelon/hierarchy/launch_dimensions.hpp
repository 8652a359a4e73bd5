#pragma once

#include <echelon/hierarchy/hierarchy_dimensions.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// States each rule that keeps these levels from being launched. `Unit` is that of a cover.
template <class Outline, class Unit>
ECHELON_HOST_DEVICE constexpr bool has_launch_levels() {
  constexpr bool has_grid = Outline::template has<grid_level>;
  constexpr bool has_block =
      Outline::template has<block_level> && Outline::template knows<thread_level>;
  static_assert(has_grid, "echelon: a launch needs a grid; add grid_dims or cover");
  static_assert(has_block, "echelon: a launch needs a block of threads; add block_dims");
  static_assert(height<typename Outline::top> <= grid_height,
                "echelon: a launch ends at the grid; launch fragment(thread, grid)");
  if constexpr (has_grid && has_block)
    return outline_span<Outline, Unit, grid_level>::ordered;
  else
    return false;
}

template <class Shape, int Low, int High, class Known = static_extents<Shape, Low, High>>
concept keeps_limits = static_limits<High, Known::x, Known::y, Known::z>::hold;

/// More than two levels that each keep their limits can break them together.
template <class H, class Traits = hierarchy_traits<H>>
concept launchable =
    detail::has_launch_levels<typename Traits::outline_type, typename Traits::cover_unit>() &&
    (Traits::levels == 2 ||
     (keeps_limits<typename Traits::shape_type, thread_height, block_height> &&
      keeps_limits<typename Traits::shape_type, block_height, grid_height>));

}  // namespace ECHELON_DETAIL

/// What `<<<grid, block>>>` takes.
struct launch_dimensions {
  dim3 grid;   ///< the blocks of the grid
  dim3 block;  ///< the threads of a block
};

/// The dimensions of a launch with clusters. `grid` counts blocks, as CUDA's launch calls do.
struct cluster_launch_dimensions {
  dim3 grid;     ///< the blocks of the grid
  dim3 cluster;  ///< the blocks of a cluster
  dim3 block;    ///< the threads of a block
};

/// `[grid, block]`, or `[grid, cluster, block]` if `h` has a cluster level. The host throws `error`
/// if an axis needs more than 32 bits.
template <detail::hierarchy_value H>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto get_launch_dimensions(const H& h) {
  using namespace detail;
  static_assert(launchable<H>);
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
