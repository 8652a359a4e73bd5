#pragma once

// One source for both routes: filter.cpp gives it to NVRTC, and the benchmarks compile it ahead of
// time.

#include <echelon/hierarchy.hpp>
#include <echelon/local_accessor.hpp>

/// The mean of the square around each pixel. The edge pixels repeat outwards. Each thread takes
/// `Rows` pixels, one below the other. `tile` has room for the block's pixels and a border of
/// `radius` around them.
template <int Rows, class H>
__device__ void box_mean(H h, int radius, const float* in, float* out, int size, float* tile) {
  const auto block = h.extents(echelon::thread, echelon::block);
  const auto me = h.index(echelon::thread, echelon::block);
  const int width = static_cast<int>(block.x) + 2 * radius;
  const int height = static_cast<int>(block.y) * Rows + 2 * radius;
  const int left = static_cast<int>(h.index(echelon::block).x * block.x);
  const int top = static_cast<int>(h.index(echelon::block).y * block.y) * Rows;

  // With a static block and radius, this has all of a thread's loads in flight at once.
#pragma unroll
  for (const int i : h.stride(width * height, echelon::thread, echelon::block)) {
    const int x = min(max(left + i % width - radius, 0), size - 1);
    const int y = min(max(top + i / width - radius, 0), size - 1);
    tile[i] = in[y * size + x];
  }
  __syncthreads();

  const int x = static_cast<int>(me.x);
  const int y = static_cast<int>(me.y) * Rows;
  const int side = 2 * radius + 1;
  float sums[Rows] = {};
  for (int dy = 0; dy < side + Rows - 1; ++dy) {
    float line = 0;
    for (int dx = 0; dx < side; ++dx) line += tile[(y + dy) * width + x + dx];
    for (int row = 0; row < Rows; ++row) {
      if (row <= dy && dy < row + side) sums[row] += line;
    }
  }
  for (int row = 0; row < Rows; ++row) {
    if (left + x >= size || top + y + row >= size) return;
    out[(top + y + row) * size + left + x] = sums[row] * (1.F / static_cast<float>(side * side));
  }
}

// [functor]
template <int Radius, int Rows>
struct box_filter {
  template <class H>
  __device__ void operator()(H h, const float* in, float* out, int size) const {
    constexpr auto block = h.extents(echelon::thread, echelon::block);
    __shared__ float tile[(block.x + 2 * Radius) * (block.y * Rows + 2 * Radius)];
    box_mean<Rows>(h, Radius, in, out, size, tile);
  }
};
// [end]

using any_shape = decltype(echelon::grid_dims(1, 1) & echelon::block_dims(1, 1));

/// The same filter, which learns its block and radius only when it runs.
template <int Rows>
__global__ void any_box_filter(any_shape h, const float* in, float* out, int size, int radius,
                               echelon::local_accessor<float, echelon::dynamic> tile) {
  box_mean<Rows>(h, radius, in, out, size, tile.data());
}
