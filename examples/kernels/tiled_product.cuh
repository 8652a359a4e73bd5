#pragma once

// Comes after echelon is imported or included.

/// `c = a b` for square matrices whose side `n` is a multiple of 128. A block takes 128x128 of `c`,
/// and each thread keeps 8x8 of that in registers.
struct tiled_product {
  static constexpr bool restrict_pointers = true;
  static constexpr int side = 128;
  static constexpr int depth = 16;
  static constexpr int min_blocks_per_multiprocessor = 2;
  using tile = echelon::local_accessor<float, depth, side>;

  __device__ void operator()(echelon::any_hierarchy auto h, const float* __restrict__ a,
                             const float* __restrict__ b, float* __restrict__ c, int n, tile left,
                             tile right) const {
    const auto me = h.index(echelon::thread, echelon::block);
    const int row = static_cast<int>(h.index(echelon::block).y) * side;
    const int column = static_cast<int>(h.index(echelon::block).x) * side;
    // A thread's eight are two runs of four, half a tile apart, so that a warp's loads do not
    // clash.
    const auto spread = [](unsigned thread, int i) {
      return static_cast<int>(thread) * 4 + i / 4 * 64 + i % 4;
    };

    float sums[8][8] = {};
    for (int step = 0; step < n; step += depth) {
#pragma unroll
      for (const int i : h.stride(side * depth / 4, echelon::thread, echelon::block)) {
        const auto four =
            *reinterpret_cast<const float4*>(&a[(row + i % side) * n + step + i / side * 4]);
        left(i / side * 4, i % side) = four.x;
        left(i / side * 4 + 1, i % side) = four.y;
        left(i / side * 4 + 2, i % side) = four.z;
        left(i / side * 4 + 3, i % side) = four.w;
        reinterpret_cast<float4&>(right(i / 32, i % 32 * 4)) =
            *reinterpret_cast<const float4*>(&b[(step + i / 32) * n + column + i % 32 * 4]);
      }
      __syncthreads();
#pragma unroll
      for (int k = 0; k < depth; ++k) {
#pragma unroll
        for (int i = 0; i < 64; ++i)
          sums[i / 8][i % 8] += left(k, spread(me.y, i / 8)) * right(k, spread(me.x, i % 8));
      }
      __syncthreads();
    }

#pragma unroll
    for (int i = 0; i < 64; i += 4) {
      const float* four = &sums[i / 8][i % 8];
      reinterpret_cast<float4&>(
          c[(row + spread(me.y, i / 8)) * n + column + spread(me.x, i % 8)]) = {four[0], four[1],
                                                                                four[2], four[3]};
    }
  }
};
