#pragma once

// Comes after "hopper.cuh", and after echelon is imported or included.

/// `c` is `a` times the transpose of `b`. TMA fills some stages while tensor cores work on another.
struct tma_product {
  static constexpr int min_blocks_per_multiprocessor = 2;
  using pipeline = echelon::local_accessor<hopper::stage, hopper::stages>;
  using barriers = echelon::local_accessor<hopper::barrier, hopper::stages>;

  __device__ void operator()(echelon::any_hierarchy auto h, const CUtensorMap& a,
                             const CUtensorMap& b, float* c, int n, pipeline tiles,
                             barriers full) const {
    using hopper::stages;
    const int row = static_cast<int>(h.index(echelon::block).y) * hopper::side;
    const int column = static_cast<int>(h.index(echelon::block).x) * hopper::side;
    const unsigned warp = h.rank(echelon::warp, echelon::block);
    const unsigned lane = h.rank(echelon::thread, echelon::warp);
    const bool first = h.rank(echelon::thread, echelon::block) == 0;
    const int steps = n / hopper::depth;

    for (int step = 0; first && step < stages && step < steps; ++step) {
      hopper::start(full[step]);
      hopper::fetch(tiles[step], full[step], a, b, step, row, column);
    }
    __syncthreads();

    hopper::fragments sums = {};
    for (int step = 0; step < steps; ++step) {
      const int at = step % stages;
      hopper::wait(full[at], step / stages);
      hopper::multiply(sums, tiles[at], warp, lane);
      __syncthreads();
      if (first && step + stages < steps)
        hopper::fetch(tiles[at], full[at], a, b, step + stages, row, column);
    }
    hopper::store(sums, &c[row * n + column], n, warp, lane);
  }
};
