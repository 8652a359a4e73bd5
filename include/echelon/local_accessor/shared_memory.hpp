#pragma once

#include <echelon/local_accessor/layout.hpp>

namespace echelon::ECHELON_DETAIL {

/// The array that `shared_layout` put at `offset`, in the calling block.
template <class T>
ECHELON_DEVICE T* shared_array([[maybe_unused]] u32 offset) {
#ifdef __CUDA_ARCH__
  // A stricter alignment here would pad the shared memory of every kernel in the file.
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): shared memory is never initialised
  extern __shared__ uint4 echelon_shared_vectors[];
  static_assert(sizeof(uint4) == shared_base_alignment);
  // Only an index into vectors tells ptxas that the array is aligned; an assumption does not.
  auto* start =
      reinterpret_cast<unsigned char*>(echelon_shared_vectors + offset / shared_base_alignment);
  if constexpr (alignof(T) > shared_base_alignment) {
    start += (0 - static_cast<u32>(__cvta_generic_to_shared(start))) & u32{alignof(T) - 1};
  }
  return reinterpret_cast<T*>(start);
#else
  return nullptr;
#endif
}

/// The same address in the block of the cluster that has `block_rank`.
template <class T>
ECHELON_DEVICE T* in_cluster_block(T* local, [[maybe_unused]] u32 block_rank) {
#if ECHELON_SM_90
  ECHELON_DEVICE_ASSERT(block_rank < __clusterSizeInBlocks(),
                        "echelon: the cluster has no block of this rank");
  return static_cast<T*>(__cluster_map_shared_rank(local, block_rank));
#else
  ECHELON_DEVICE_ASSERT(block_rank == 0, "echelon: below sm_90 a cluster is one block");
  return local;
#endif
}

}  // namespace echelon::ECHELON_DETAIL
