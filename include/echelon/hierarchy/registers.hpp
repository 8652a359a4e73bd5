#pragma once

// The only reads of the hardware's registers. Those that a query does not use are optimised away.

#include <echelon/hierarchy/rank.hpp>

namespace echelon::ECHELON_DETAIL {

/// The shape of the launch that is running.
struct running_launch {
  coordinates<u32> threads_per_block;
  coordinates<u32> blocks_per_cluster;
  coordinates<u32> blocks_per_grid;
  coordinates<u32> clusters_per_grid;
};

#ifdef __CUDACC__

// The order of the reads steers ptxas. With the outermost first, it saves an instruction.
#define ECHELON_READ(to, ptx, cuda)        \
  (to).z = ECHELON_REGISTER(ptx, cuda, z); \
  (to).y = ECHELON_REGISTER(ptx, cuda, y); \
  (to).x = ECHELON_REGISTER(ptx, cuda, x)

// NVIDIA's functions for the cluster's registers are volatile, so unused reads would stay in the
// PTX.
#define ECHELON_READ_CLUSTER(to, ptx)              \
  asm("mov.u32 %0, %%" #ptx ".z;" : "=r"((to).z)); \
  asm("mov.u32 %0, %%" #ptx ".y;" : "=r"((to).y)); \
  asm("mov.u32 %0, %%" #ptx ".x;" : "=r"((to).x))

// Below sm_90 a cluster is one block.

template <class Caller>
ECHELON_DEVICE position read_position() {
  position at{};
  ECHELON_READ(at.blocks_per_grid, nctaid, gridDim);
  ECHELON_READ(at.block_in_grid, ctaid, blockIdx);
#if ECHELON_SM_90
  ECHELON_READ_CLUSTER(at.cluster_in_grid, clusterid);
  ECHELON_READ_CLUSTER(at.block_in_cluster, cluster_ctaid);
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(at.block_rank_in_cluster));
#else
  at.cluster_in_grid = at.block_in_grid;
#endif
  ECHELON_READ(at.thread_in_block, tid, threadIdx);
  return at;
}

template <class Caller>
ECHELON_DEVICE running_launch read_launch() {
  running_launch launch{};
  ECHELON_READ(launch.blocks_per_grid, nctaid, gridDim);
#if ECHELON_SM_90
  ECHELON_READ_CLUSTER(launch.clusters_per_grid, nclusterid);
  ECHELON_READ_CLUSTER(launch.blocks_per_cluster, cluster_nctaid);
#else
  launch.clusters_per_grid = launch.blocks_per_grid;
  launch.blocks_per_cluster = {1, 1, 1};
#endif
  ECHELON_READ(launch.threads_per_block, ntid, blockDim);
  return launch;
}

#undef ECHELON_READ
#undef ECHELON_READ_CLUSTER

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

}  // namespace echelon::ECHELON_DETAIL
