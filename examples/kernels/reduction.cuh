#pragma once

// Comes after the collectives are imported or included.

// [reduction]
/// Sums `in` in one cooperative launch: each block leaves a partial sum, and the first adds them.
struct reduction {
  using sum_type = unsigned long long;

  __device__ void operator()(auto h, const unsigned* in, std::size_t n, sum_type* partial,
                             sum_type* total) const {
    using echelon::block, echelon::grid, echelon::thread;
    sum_type sum = 0;
    for (const auto t : echelon::tiles<4, 2>(h, grid, n))
      sum = t.fold(sum, t.load(in), echelon::plus{});
    sum = echelon::reduce(h, block, sum);
    if (h.is_first(thread, block)) partial[h.rank(block)] = sum;

    h.sync(grid);
    if (!h.is_first(block, grid)) return;
    sum = 0;
    for (const auto i : h.stride(h.count(block), thread, block)) sum += partial[i];
    sum = echelon::reduce(h, block, sum);
    if (h.is_first()) *total = sum;
  }
};
// [end]
