#pragma once

// Comes after <cooperative_groups.h>, and after echelon is imported or included.

/// Sums `in` in one cooperative launch: each block leaves a partial sum, and the first adds them.
struct reduction {
  using sum_type = unsigned long long;
  using scratch = echelon::local_accessor<sum_type, echelon::dynamic>;

  /// The sum of `mine` over the block, valid in its first thread. Blocks are a power of two.
  template <class H>
  __device__ static sum_type block_sum(H h, sum_type mine, scratch sums) {
    const unsigned me = h.rank(echelon::thread, echelon::block);
    sums[me] = mine;
    for (unsigned half = h.count(echelon::thread, echelon::block) / 2; half > 0; half /= 2) {
      __syncthreads();
      if (me < half) sums[me] = mine += sums[me + half];
    }
    return mine;
  }

  template <class H>
  __device__ void operator()(H h, const unsigned* in, std::size_t n, sum_type* partial,
                             sum_type* total, scratch sums) const {
    const bool first = h.rank(echelon::thread, echelon::block) == 0;
    sum_type mine = 0;
    for (const auto i : h.stride(n)) mine += in[i];
    mine = block_sum(h, mine, sums);
    if (first) partial[h.rank(echelon::block)] = mine;

    cooperative_groups::this_grid().sync();
    if (h.rank(echelon::block) != 0) return;
    mine = 0;
    for (const auto i : h.stride(h.count(echelon::block), echelon::thread, echelon::block)) {
      mine += partial[i];
    }
    mine = block_sum(h, mine, sums);
    if (first) *total = mine;
  }
};
