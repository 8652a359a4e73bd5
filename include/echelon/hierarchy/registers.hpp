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

// Below sm_90 a cluster is one block.

template <class Caller>
ECHELON_DEVICE position read_position() {
#if ECHELON_SM_90
  return {ECHELON_AXES(tid, threadIdx), ECHELON_AXES(cluster_ctaid, __clusterRelativeBlockIdx()),
          ECHELON_AXES(ctaid, blockIdx), ECHELON_AXES(clusterid, __clusterIdx()),
          __clusterRelativeBlockRank()};
#else
  return {ECHELON_AXES(tid, threadIdx),
          {0, 0, 0},
          ECHELON_AXES(ctaid, blockIdx),
          ECHELON_AXES(ctaid, blockIdx),
          0};
#endif
}

template <class Caller>
ECHELON_DEVICE running_launch read_launch() {
#if ECHELON_SM_90
  return {ECHELON_AXES(ntid, blockDim), ECHELON_AXES(cluster_nctaid, __clusterDim()),
          ECHELON_AXES(nctaid, gridDim), ECHELON_AXES(nclusterid, __clusterGridDimInClusters())};
#else
  return {ECHELON_AXES(ntid, blockDim),
          {1, 1, 1},
          ECHELON_AXES(nctaid, gridDim),
          ECHELON_AXES(nctaid, gridDim)};
#endif
}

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
