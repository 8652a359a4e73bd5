#pragma once

// How the threads of each level wait for each other.

#include <echelon/hierarchy/grid_barrier.hpp>
#include <echelon/hierarchy/group_barrier.hpp>

namespace echelon::ECHELON_DETAIL {

/// Checks the level of a barrier or a collective against a hierarchy.
template <class Shape, class Level>
struct meeting {
  using range = span<Shape, thread_level, Level>;
  static constexpr size_t block_threads = static_count_between<Shape, thread_height, block_height>;
  static constexpr size_t most_threads =
      block_threads == dynamic ? max_block_threads : block_threads;
  static constexpr bool implies_cluster = range::template implied_cluster<Level>;
  static constexpr bool has_barrier = threads_at<range::high> > threads_per_warp;

  /// A group of warps that holds the whole block is the block.
  static constexpr int height =
      has_barrier && threads_at<range::high> >= most_threads ? block_height : range::high;

  static_assert(threads_at<height> != 0 || height == block_height || height == cluster_height ||
                    height == grid_height,
                "echelon: threads meet in lanes<N>, a warp, warps<N>, a block, a cluster or the "
                "grid, and in no level of your own");
  static_assert(!implies_cluster || shape_traits<Shape>::template has<grid_level>,
                "echelon: the hierarchy lacks a level: this fragment does not know its cluster");

  ECHELON_DEVICE static const Shape* checked(const Shape* h) {
    detail::assert_running(h);
    ECHELON_DEVICE_ASSERT(
        !implies_cluster || detail::volume(detail::read_launch<Shape>().blocks_per_cluster) == 1,
        "echelon: the launch has clusters, so the hierarchy needs cluster_dims");
    return h;
  }
};

/// The lanes of the caller's group. Those that a block's last warp lacks count as ended.
ECHELON_HOST_DEVICE constexpr u32 lane_mask(u32 lanes, u32 thread_in_block) {
  return ~u32{0} >> (threads_per_warp - lanes) << (thread_in_block & (threads_per_warp - lanes));
}

#if ECHELON_DEVICE_CHECKS

/// Whether the caller's level has all its lanes of this warp here, with the same `line`. Every
/// barrier and collective starts so, from pairs upwards, so lanes that have parted still meet.
template <int Height, class Shape>
__device__ bool lanes_agree(const Shape* h, u32 line) {
  const position at = detail::read_position<Shape>();
  const u32 rank = detail::rank_between<u32, thread_height, block_height>(h, at);
  const u32 present = ~u32{0} >> (threads_per_warp - detail::threads_in_group<warp_height>(h, at));
  bool agree = true;
  for (u32 lanes = 2; lanes <= (Height < warp_height ? threads_at<Height> : threads_per_warp);
       lanes *= 2)
    agree &= __match_any_sync(lane_mask(lanes, rank), line) == (lane_mask(lanes, rank) & present);
  return agree;
}

#endif

template <int Height, class Shape>
ECHELON_DEVICE void meet([[maybe_unused]] const Shape* h) {
  [[maybe_unused]] const position at = detail::read_position<Shape>();
#ifdef __CUDA_ARCH__
  if constexpr (Height == thread_height) {
    return;
  } else if constexpr (Height <= warp_height) {
    __syncwarp(lane_mask(threads_at<Height>,
                         detail::rank_between<u32, thread_height, block_height>(h, at)));
  } else if constexpr (Height < block_height) {
    detail::meet_in_group<Height, false>(h, at, false);
  } else if constexpr (Height == cluster_height && ECHELON_SM_90) {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory");
  } else {
    __syncthreads();
    if constexpr (Height == grid_height) {
      if (detail::is_first_between<thread_height, block_height>(h, at))
        detail::meet_other_blocks(h, at);
      __syncthreads();
    }
  }
#endif
}

}  // namespace echelon::ECHELON_DETAIL
