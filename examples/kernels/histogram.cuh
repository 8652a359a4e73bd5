#pragma once

// Comes after echelon is imported or included.

// [histogram]
/// Counts values in bins that are spread over the shared memory of a cluster's blocks.
struct histogram {
  template <class H>
  __device__ void operator()(H h, const unsigned* values, std::size_t n, unsigned* totals,
                             echelon::local_accessor<unsigned, echelon::dynamic> bins) const {
    const unsigned per_block = bins.size();
    for (const auto bin : h.stride(per_block, echelon::thread, echelon::block)) bins[bin] = 0;
    h.sync(echelon::cluster);

    for (const auto i : h.stride(n)) {
      atomicAdd(&bins.remote(values[i] / per_block)[values[i] % per_block], 1U);
    }
    h.sync(echelon::cluster);

    unsigned* mine = totals + std::size_t{h.rank(echelon::block, echelon::cluster)} * per_block;
    for (const auto bin : h.stride(per_block, echelon::thread, echelon::block)) {
      atomicAdd(&mine[bin], bins[bin]);
    }
  }
};
// [end]
