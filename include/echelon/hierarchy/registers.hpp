#pragma once

// The only reads of the hardware's registers. Those that a query does not use are optimised away.

#include <echelon/hierarchy/rank.hpp>

namespace echelon::detail {

/// The shape of the launch that is running.
struct running_launch {
  coordinates<u32> threads_per_block;
  coordinates<u32> blocks_per_cluster;
  coordinates<u32> blocks_per_grid;
  coordinates<u32> clusters_per_grid;
};

#ifdef __CUDACC__

/// The order of the reads steers ptxas. With the outermost first, it saves an instruction.
struct outermost_first {
  u32 z;
  u32 y;
  u32 x;

  ECHELON_DEVICE operator coordinates<u32>() const { return {x, y, z}; }
};

#define ECHELON_AXES(read, ...) \
  outermost_first { read(__VA_ARGS__, z), read(__VA_ARGS__, y), read(__VA_ARGS__, x) }

// Below sm_90 a cluster is one block.

template <class Caller>
ECHELON_DEVICE position read_position() {
  position at{};
  at.blocks_per_grid = ECHELON_AXES(ECHELON_REGISTER, nctaid, gridDim);
  at.cluster_in_grid = at.block_in_grid = ECHELON_AXES(ECHELON_REGISTER, ctaid, blockIdx);
#if ECHELON_SM_90
  at.cluster_in_grid = ECHELON_AXES(ECHELON_CLUSTER_REGISTER, clusterid);
  at.block_in_cluster = ECHELON_AXES(ECHELON_CLUSTER_REGISTER, cluster_ctaid);
  at.block_rank_in_cluster = ECHELON_CLUSTER_RANK;
#endif
  at.thread_in_block = ECHELON_AXES(ECHELON_REGISTER, tid, threadIdx);
  return at;
}

template <class Caller>
ECHELON_DEVICE running_launch read_launch() {
  running_launch launch{};
  launch.clusters_per_grid = launch.blocks_per_grid =
      ECHELON_AXES(ECHELON_REGISTER, nctaid, gridDim);
  launch.blocks_per_cluster = {1, 1, 1};
#if ECHELON_SM_90
  launch.clusters_per_grid = ECHELON_AXES(ECHELON_CLUSTER_REGISTER, nclusterid);
  launch.blocks_per_cluster = ECHELON_AXES(ECHELON_CLUSTER_REGISTER, cluster_nctaid);
#endif
  launch.threads_per_block = ECHELON_AXES(ECHELON_REGISTER, ntid, blockDim);
  return launch;
}

#undef ECHELON_AXES

#else

template <class Caller>
position read_position() {
  static_assert(sizeof(Caller) == 0, "echelon: rank, index and stride exist only in device code");
  return {};
}

template <class Caller>
running_launch read_launch() {
  static_assert(sizeof(Caller) == 0, "echelon: hardware queries exist only in device code");
  return {};
}

#endif

/// Compares whichever of the block, cluster and grid `h` describes.
template <class Shape>
ECHELON_HOST_DEVICE constexpr bool describes([[maybe_unused]] const Shape* h,
                                             [[maybe_unused]] const running_launch& launch) {
  using traits = shape_traits<Shape>;
  bool same = true;
  if constexpr (traits::template knows<thread_level> && traits::template has<block_level>) {
    same = detail::extents_between<u32, thread_height, block_height>(h) == launch.threads_per_block;
  }
  if constexpr (traits::template knows<block_level> && traits::template has<cluster_level>) {
    same = same && detail::extents_between<u32, block_height, cluster_height>(h) ==
                       launch.blocks_per_cluster;
  }
  if constexpr (traits::template knows<block_level> && traits::template has<grid_level>) {
    same = same &&
           detail::extents_between<u32, block_height, grid_height>(h) == launch.blocks_per_grid;
  }
  return same;
}

template <class Shape>
ECHELON_HOST_DEVICE constexpr void assert_running([[maybe_unused]] const Shape* h) {
#if ECHELON_DEVICE_CHECKS
  if (!__builtin_is_constant_evaluated()) {
    ECHELON_DEVICE_ASSERT(detail::describes(h, detail::read_launch<Shape>()),
                          "echelon: the hierarchy does not match the running launch");
  }
#endif
}

}  // namespace echelon::detail
