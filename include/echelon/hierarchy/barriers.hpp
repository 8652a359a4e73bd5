#pragma once

// How the threads of each level wait for each other.

#include <echelon/hierarchy/grid_barrier.hpp>

namespace echelon::ECHELON_DETAIL {

/// A block has 16 named barriers, and the first is its own.
inline constexpr u32 barriers_for_groups = 15;

/// The named barrier of a group of `size` warps. Two groups that meet at one barrier at once would
/// release each other, so sizes 4, 8 and 16 each have a range of their own. In a block of up to 16
/// warps that leaves a range for one other size.
ECHELON_HOST_DEVICE constexpr u32 barrier_number(u32 size, u32 group, u32 warps_in_block) {
  const bool is_small = warps_in_block <= 16;
  if (size == 4 || size == 8 || size == 16) return (is_small ? 16 : 32) / size + group;
  return (is_small ? 8 : 1) + group;
}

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
  static_assert(!has_barrier || block_threads == dynamic ||
                    block_threads <= size_t{barriers_for_groups} * threads_at<range::high>,
                "echelon: a block has named barriers for at most 15 groups of warps; use larger "
                "groups or a smaller block");

  ECHELON_DEVICE static const Shape* checked(const Shape* h) {
    detail::assert_running(h);
    ECHELON_DEVICE_ASSERT(
        !implies_cluster || detail::volume(detail::read_launch<Shape>().blocks_per_cluster) == 1,
        "echelon: the launch has clusters, so the hierarchy needs cluster_dims");
    return h;
  }
};

/// The lanes of the caller's group. Those that a block's last warp lacks count as ended.
template <u32 Lanes>
ECHELON_HOST_DEVICE constexpr u32 lane_mask(u32 thread_in_block) {
  return ~u32{0} >> (threads_per_warp - Lanes) << (thread_in_block & (threads_per_warp - Lanes));
}

#ifdef __CUDA_ARCH__

struct named_barrier {
  u32 number;
  u32 threads;  // of whole warps
};

template <int Height, class Shape>
__device__ __forceinline__ named_barrier barrier_of(const Shape* h, const position& at) {
  constexpr u32 size = threads_at<Height> / threads_per_warp;
  const u32 warps = detail::count_between<u32, warp_height, block_height>(h);
  if constexpr (size * barriers_for_groups < max_block_threads / threads_per_warp &&
                static_count_between<Shape, thread_height, block_height> == dynamic) {
    if (warps > size * barriers_for_groups) {
      // One message for each warp is plenty, and no thread may go on to a barrier.
      if (detail::is_first_between<thread_height, warp_height>(h, at)) {
        ECHELON_STOP(
            "echelon: a block has named barriers for at most 15 groups of warps, so "
            "warps<2> allows at most 960 threads");
      }
      asm volatile("exit;");
    }
  }
  return {barrier_number(size, detail::rank_between<u32, Height, block_height>(h, at), warps),
          detail::groups_for<threads_per_warp>(detail::threads_in_group<Height>(h, at)) *
              threads_per_warp};
}

#endif

template <int Height, class Shape>
ECHELON_DEVICE void meet([[maybe_unused]] const Shape* h) {
  [[maybe_unused]] const position at = detail::read_position<Shape>();
#ifdef __CUDA_ARCH__
  if constexpr (Height == thread_height) {
    return;
  } else if constexpr (Height <= warp_height) {
    __syncwarp(detail::lane_mask<threads_at<Height>>(
        detail::rank_between<u32, thread_height, block_height>(h, at)));
  } else if constexpr (Height < block_height) {
    const named_barrier barrier = detail::barrier_of<Height>(h, at);
    asm volatile("bar.sync %0, %1;" : : "r"(barrier.number), "r"(barrier.threads) : "memory");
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
