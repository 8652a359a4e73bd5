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

template <class Register>
ECHELON_DEVICE coordinates<u32> axes_of(const Register& value) {
  return {value.x, value.y, value.z};
}

// Below sm_90 a cluster is one block.

template <class Caller>
ECHELON_DEVICE position read_position() {
#if ECHELON_SM_90
  return {axes_of(threadIdx), axes_of(__clusterRelativeBlockIdx()), axes_of(blockIdx),
          axes_of(__clusterIdx()), __clusterRelativeBlockRank()};
#else
  return {axes_of(threadIdx), {0, 0, 0}, axes_of(blockIdx), axes_of(blockIdx), 0};
#endif
}

template <class Caller>
ECHELON_DEVICE running_launch read_launch() {
#if ECHELON_SM_90
  return {axes_of(blockDim), axes_of(__clusterDim()), axes_of(gridDim),
          axes_of(__clusterGridDimInClusters())};
#else
  return {axes_of(blockDim), {1, 1, 1}, axes_of(gridDim), axes_of(gridDim)};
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
