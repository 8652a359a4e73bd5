#pragma once

// The examples' kernels in plain CUDA, with the same algorithms and index widths.

#include <cooperative_groups.h>

#include "kernels/histogram.cuh"

namespace handwritten {

__device__ inline std::size_t global_rank(unsigned block) {
  return std::size_t{blockIdx.x} * block + threadIdx.x;
}

static __global__ void __launch_bounds__(256) stencil(const int* in, int* out, int nx, int ny) {
  __shared__ int tile[10][34];
  const int left = static_cast<int>(blockIdx.x) * 32;
  const int top = static_cast<int>(blockIdx.y) * 8;
  for (int i = static_cast<int>(threadIdx.y * 32 + threadIdx.x); i < 10 * 34; i += 256) {
    const int x = left + i % 34 - 1;
    const int y = top + i / 34 - 1;
    (&tile[0][0])[i] = x >= 0 && x < nx && y >= 0 && y < ny ? in[y * nx + x] : 0;
  }
  __syncthreads();
  const unsigned i = threadIdx.y + 1;
  const unsigned j = threadIdx.x + 1;
  const int x = left + static_cast<int>(threadIdx.x);
  const int y = top + static_cast<int>(threadIdx.y);
  if (x >= nx || y >= ny) return;
  out[y * nx + x] = tile[i][j] + tile[i - 1][j] + tile[i + 1][j] + tile[i][j - 1] + tile[i][j + 1];
}

using sum_type = unsigned long long;

__device__ inline sum_type block_sum(sum_type mine) {
  __shared__ sum_type sums[256];
  sums[threadIdx.x] = mine;
  for (unsigned half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] = mine += sums[threadIdx.x + half];
  }
  return mine;
}

static __global__ void __launch_bounds__(256)
    reduction(const unsigned* in, std::size_t n, sum_type* partial, sum_type* total) {
  sum_type mine = 0;
  for (std::size_t i = global_rank(256); i < n; i += std::size_t{gridDim.x} * 256) mine += in[i];
  mine = block_sum(mine);
  if (threadIdx.x == 0) partial[blockIdx.x] = mine;
  cooperative_groups::this_grid().sync();
  if (blockIdx.x != 0) return;
  mine = 0;
  for (unsigned i = threadIdx.x; i < gridDim.x; i += 256) mine += partial[i];
  mine = block_sum(mine);
  if (threadIdx.x == 0) *total = mine;
}

static __global__ void __launch_bounds__(512) __cluster_dims__(4, 1, 1)
    histogram([[maybe_unused]] const unsigned* values, [[maybe_unused]] std::size_t n,
              [[maybe_unused]] unsigned* totals, [[maybe_unused]] unsigned per_block) {
#ifdef __CUDA_ARCH__
  extern __shared__ unsigned bins[];
  for (unsigned bin = threadIdx.x; bin < per_block; bin += 512) bins[bin] = 0;
  sync_cluster();
  for (std::size_t i = global_rank(512); i < n; i += std::size_t{gridDim.x} * 512) {
    auto* remote = static_cast<unsigned*>(__cluster_map_shared_rank(bins, values[i] / per_block));
    atomicAdd(&remote[values[i] % per_block], 1U);
  }
  sync_cluster();
  unsigned* mine = totals + std::size_t{__clusterRelativeBlockRank()} * per_block;
  for (unsigned bin = threadIdx.x; bin < per_block; bin += 512) atomicAdd(&mine[bin], bins[bin]);
#endif
}

static __global__ void __launch_bounds__(256) produce(const int* in, int* squares, std::size_t n) {
  asm volatile("griddepcontrol.launch_dependents;");
  if (const std::size_t i = global_rank(256); i < n) squares[i] = in[i] * in[i];
}

static __global__ void __launch_bounds__(256)
    consume(const int* in, const int* squares, int* out, std::size_t n) {
  const std::size_t i = global_rank(256);
  const int early = i < n ? in[i] : 0;
  asm volatile("griddepcontrol.wait;" ::: "memory");
  if (i < n) out[i] += early + squares[n - 1 - i];
}

/// Radius 2, in blocks of 32x8 that take 32x32 pixels.
static __global__ void __launch_bounds__(256) box_filter(const float* in, float* out, int size) {
  __shared__ float tile[36 * 36];
  const int left = static_cast<int>(blockIdx.x) * 32;
  const int top = static_cast<int>(blockIdx.y) * 32;
  // A constant count of passes, which nvcc unrolls. A loop from the thread's rank is 12% slower.
  for (int pass = 0; pass < 36 * 36; pass += 256) {
    const int i = pass + static_cast<int>(threadIdx.y * 32 + threadIdx.x);
    const int column = min(max(left + i % 36 - 2, 0), size - 1);
    const int row = min(max(top + i / 36 - 2, 0), size - 1);
    if (i < 36 * 36) tile[i] = in[row * size + column];
  }
  __syncthreads();
  const int x = static_cast<int>(threadIdx.x);
  const int y = static_cast<int>(threadIdx.y) * 4;
  float sums[4] = {};
  for (int dy = 0; dy < 8; ++dy) {
    float line = 0;
    for (int dx = 0; dx < 5; ++dx) line += tile[(y + dy) * 36 + x + dx];
    for (int row = 0; row < 4; ++row) {
      if (row <= dy && dy < row + 5) sums[row] += line;
    }
  }
  for (int row = 0; row < 4; ++row) {
    if (left + x >= size || top + y + row >= size) return;
    out[(top + y + row) * size + left + x] = sums[row] * (1.F / 25);
  }
}

}  // namespace handwritten
