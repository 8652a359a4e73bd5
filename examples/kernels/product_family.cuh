#pragma once

#include <echelon/hierarchy.hpp>

/// `c = a b` for square matrices whose side `n` is a multiple of `Depth` and of the block's tile.
/// Each thread keeps `Rows` by `Columns` sums, and moves `Width` floats at a time. With `Ahead`, it
/// loads the next `Depth` of both matrices while it multiplies these.
template <int Rows, int Columns, int Depth, int Width, bool Padded, bool Ahead, int Blocks>
struct product {
  static constexpr bool restrict_pointers = true;
  static constexpr int min_blocks_per_multiprocessor = Blocks;

  struct alignas(Width * sizeof(float)) run {
    float at[Width];
  };

  template <class H>
  __device__ void operator()(H h, const float* a, const float* b, float* c, int n) const {
    constexpr auto block = h.extents(echelon::thread, echelon::block);
    constexpr int across = block.x;
    constexpr int down = block.y;
    constexpr int threads = across * down;
    // The tile, in runs.
    constexpr int tall = down * Rows / Width;
    constexpr int wide = across * Columns / Width;
    constexpr int deep = Depth / Width;
    __shared__ run left[Depth][tall + Padded];
    __shared__ run right[Depth][wide];

    const int x = static_cast<int>(h.index(echelon::thread, echelon::block).x);
    const int y = static_cast<int>(h.index(echelon::thread, echelon::block).y);
    const int top = static_cast<int>(h.index(echelon::block).y) * tall * Width;
    const int side = static_cast<int>(h.index(echelon::block).x) * wide * Width;

    run of_a[(Depth * tall + threads - 1) / threads];
    run of_b[(Depth * wide + threads - 1) / threads];
    // Calls `take` with each of this thread's runs, and that run's place among all `count`.
    const auto share = [&](auto& runs, int count, auto take) {
#pragma unroll
      for (int turn = 0; turn * threads < count; ++turn) {
        const int i = turn * threads + y * across + x;
        if (count % threads == 0 || i < count) take(runs[turn], i);
      }
    };
    const auto fetch = [&](int step) {
      share(of_a, Depth * tall, [&](run& own, int i) {
        own = reinterpret_cast<const run*>(a + (top + i / deep) * n + step)[i % deep];
      });
      share(of_b, Depth * wide, [&](run& own, int i) {
        own = reinterpret_cast<const run*>(b + (step + i / wide) * n + side)[i % wide];
      });
    };

    run sums[Rows][Columns / Width] = {};
    if (Ahead) fetch(0);
    for (int step = 0; step < n; step += Depth) {
      if (!Ahead) fetch(step);
      share(of_a, Depth * tall, [&](const run& own, int i) {
#pragma unroll
        for (int k = 0; k < Width; ++k)
          left[i % deep * Width + k][i / deep / Width].at[i / deep % Width] = own.at[k];
      });
      share(of_b, Depth * wide, [&](const run& own, int i) { right[i / wide][i % wide] = own; });
      __syncthreads();
      if (Ahead && step + Depth < n) fetch(step + Depth);
      // Neighbouring threads have neighbouring runs, so a warp's loads do not clash.
#pragma unroll
      for (int k = 0; k < Depth; ++k) {
        run line[Columns / Width];
#pragma unroll
        for (int j = 0; j < Columns / Width; ++j) line[j] = right[k][j * across + x];
#pragma unroll
        for (int i = 0; i < Rows / Width; ++i) {
          const run column = left[k][i * down + y];
#pragma unroll
          for (int at = 0; at < Width * Columns; ++at) {
            const int j = at % Columns;
            sums[i * Width + at / Columns][j / Width].at[j % Width] +=
                column.at[at / Columns] * line[j / Width].at[j % Width];
          }
        }
      }
      __syncthreads();
    }

#pragma unroll
    for (int i = 0; i < Rows; ++i) {
      const int row = top + (i / Width * down + y) * Width + i % Width;
#pragma unroll
      for (int j = 0; j < Columns / Width; ++j)
        reinterpret_cast<run*>(c + row * n + side)[j * across + x] = sums[i][j];
    }
  }
};
