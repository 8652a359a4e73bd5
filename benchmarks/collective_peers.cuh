#pragma once

// What an expert would write in place of a collective. Each gives every thread its result, and may
// be called back to back.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

// NOLINTBEGIN(bugprone-dynamic-static-initializers): shared memory is never initialised

namespace peers {

namespace cg = cooperative_groups;

/// A value of 16 bytes.
struct alignas(16) summary {
  float sum;
  float squares;
  float least;
  float most;

  bool operator==(const summary&) const = default;
};

struct merge {
  __device__ summary operator()(summary a, summary b) const {
    return {a.sum + b.sum, a.squares + b.squares, fminf(a.least, b.least), fmaxf(a.most, b.most)};
  }
};

/// `Plus` is a library's own sum, for which it has special instructions.
template <class T, class Plus = cuda::std::plus<>>
using operation = std::conditional_t<std::is_same_v<T, summary>, merge, Plus>;

template <bool Scan>
struct cub_warp {
  template <class T>
  __device__ __forceinline__ static T of(T x) {
    if constexpr (Scan) {
      typename cub::WarpScan<T>::TempStorage none;
      cub::WarpScan<T>(none).InclusiveScan(x, x, operation<T>{});
      return x;
    } else if constexpr (std::is_same_v<T, int>) {
      // What CUB does under nvcc, which needs no broadcast.
      return static_cast<int>(__reduce_add_sync(~0U, static_cast<unsigned>(x)));
    } else {
      typename cub::WarpReduce<T>::TempStorage none;
      return cub::ShuffleIndex<32>(cub::WarpReduce<T>(none).Reduce(x, operation<T>{}), 0, ~0U);
    }
  }
};

template <int Threads, bool Raking, class T>
__device__ __forceinline__ T reduce_in_first(T x) {
  using reduce =
      cub::BlockReduce<T, Threads,
                       Raking ? cub::BLOCK_REDUCE_RAKING : cub::BLOCK_REDUCE_WARP_REDUCTIONS>;
  __shared__ typename reduce::TempStorage storage;
  return reduce(storage).Reduce(x, operation<T>{});
}

template <bool Scan, int Threads, bool Raking>
struct cub_block {
  template <class T>
  __device__ __forceinline__ static T of(T x) {
    if constexpr (Scan) {
      using scan =
          cub::BlockScan<T, Threads,
                         Raking ? cub::BLOCK_SCAN_RAKING_MEMOIZE : cub::BLOCK_SCAN_WARP_SCANS>;
      __shared__ typename scan::TempStorage storage;
      scan(storage).InclusiveScan(x, x, operation<T>{});
      __syncthreads();
      return x;
    } else {
      __shared__ T result;
      x = reduce_in_first<Threads, Raking>(x);
      if (threadIdx.x == 0) result = x;
      __syncthreads();
      return result;
    }
  }
};

/// The one call that cooperative groups have for a block, whose size must be a static power of two.
/// A value has at most 8 bytes.
template <bool Scan, unsigned Threads>
struct one_tile {
  template <class T>
  __device__ __forceinline__ static T of(T x) {
    const auto tile = cg::tiled_partition<Threads>(cg::this_thread_block());
    if constexpr (Scan)
      return cg::inclusive_scan(tile, x, operation<T, cg::plus<T>>{});
    else
      return cg::reduce(tile, x, operation<T, cg::plus<T>>{});
  }
};

/// A run-time block of whole warps, put together from their tiles. It takes 0 for the identity.
template <bool Scan>
struct warp_tiles {
  template <class T>
  __device__ __forceinline__ static T of(T x) {
    __shared__ T totals[32];
    operation<T, cg::plus<T>> op;  // a const one would miss the special instructions
    const auto block = cg::this_thread_block();
    const auto tile = cg::tiled_partition<32>(block);
    const unsigned warp = tile.meta_group_rank();
    const unsigned lane = tile.thread_rank();
    if constexpr (Scan) {
      __shared__ T up_to[32];
      x = cg::inclusive_scan(tile, x, op);
      if (lane == 31) totals[warp] = x;
      block.sync();
      if (warp == 0) up_to[lane] = cg::inclusive_scan(tile, totals[lane], op);
      block.sync();
      return warp == 0 ? x : op(up_to[warp - 1], x);
    } else {
      x = cg::reduce(tile, x, op);
      if (lane == 0) totals[warp] = x;
      block.sync();
      x = lane < tile.meta_group_size() ? totals[lane] : T{};
      block.sync();
      return cg::reduce(tile, x, op);
    }
  }
};

/// A cluster's reduce, with the barrier that orders only shared memory.
template <unsigned Blocks, int Threads, bool Raking>
struct distributed {
  __device__ __forceinline__ static void sync() {
    asm volatile(
        "fence.release.sync_restrict::shared::cta.cluster; barrier.cluster.arrive.relaxed; "
        "barrier.cluster.wait;"
        :
        :
        : "memory");
  }

  template <class T>
  __device__ __forceinline__ static T of(T x) {
#ifdef __CUDA_ARCH__
    __shared__ T own;
    __shared__ T result;
    x = reduce_in_first<Threads, Raking>(x);
    if (threadIdx.x == 0) own = x;
    sync();
    if (threadIdx.x == 0) {
      x = *static_cast<T*>(__cluster_map_shared_rank(&own, 0));
#pragma unroll
      for (unsigned block = 1; block < Blocks; ++block)
        x = operation<T>{}(x, *static_cast<T*>(__cluster_map_shared_rank(&own, block)));
      result = x;
    }
    sync();
    x = result;
#endif
    return x;
  }
};

}  // namespace peers

// NOLINTEND(bugprone-dynamic-static-initializers)
