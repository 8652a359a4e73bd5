#pragma once

// Comes after echelon is imported or included.

/// Waits for the whole cluster. Clusters exist from sm_90, and the launch is refused below it.
__device__ inline void sync_cluster() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
#endif
}

// [histogram]
/// Counts values in bins that are spread over the shared memory of a cluster's blocks.
struct histogram {
  template <class H>
  __device__ void operator()(H h, const unsigned* values, std::size_t n, unsigned* totals,
                             echelon::local_accessor<unsigned, echelon::dynamic> bins) const {
    const unsigned per_block = bins.size();
    for (const auto bin : h.stride(per_block, echelon::thread, echelon::block)) bins[bin] = 0;
    sync_cluster();

    for (const auto i : h.stride(n)) {
      atomicAdd(&bins.remote(values[i] / per_block)[values[i] % per_block], 1U);
    }
    sync_cluster();

    unsigned* mine = totals + std::size_t{h.rank(echelon::block, echelon::cluster)} * per_block;
    for (const auto bin : h.stride(per_block, echelon::thread, echelon::block)) {
      atomicAdd(&mine[bin], bins[bin]);
    }
  }
};
// [end]
