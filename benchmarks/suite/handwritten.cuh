#pragma once

// The suite's kernels in plain CUDA.

#include <cub/block/block_reduce.cuh>

#include "kernels/hopper.cuh"
#include "problems.hpp"

// CUDA code mixes `int` with the unsigned built-in variables as a matter of course.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
// NOLINTBEGIN(bugprone-narrowing-conversions, bugprone-implicit-widening-*)

namespace handwritten {

static __global__ void __launch_bounds__(256, 2)
    tiled_product(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
                  int n) {
  __shared__ __align__(16) float left[16][128];
  __shared__ __align__(16) float right[16][128];
  const int tx = threadIdx.x;
  const int ty = threadIdx.y;
  const int row = blockIdx.y * 128;
  const int column = blockIdx.x * 128;

  float sums[8][8] = {};
  for (int step = 0; step < n; step += 16) {
#pragma unroll
    for (int pass = 0; pass < 2; ++pass) {
      const int i = pass * 256 + ty * 16 + tx;
      const auto four =
          *reinterpret_cast<const float4*>(&a[(row + i % 128) * n + step + i / 128 * 4]);
      left[i / 128 * 4][i % 128] = four.x;
      left[i / 128 * 4 + 1][i % 128] = four.y;
      left[i / 128 * 4 + 2][i % 128] = four.z;
      left[i / 128 * 4 + 3][i % 128] = four.w;
      reinterpret_cast<float4&>(right[i / 32][i % 32 * 4]) =
          *reinterpret_cast<const float4*>(&b[(step + i / 32) * n + column + i % 32 * 4]);
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 16; ++k) {
      float x[8];
      float y[8];
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        y[i] = left[k][ty * 4 + i / 4 * 64 + i % 4];
        x[i] = right[k][tx * 4 + i / 4 * 64 + i % 4];
      }
#pragma unroll
      for (int i = 0; i < 64; ++i) sums[i / 8][i % 8] += y[i / 8] * x[i % 8];
    }
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < 8; ++i) {
    float* line = &c[(row + ty * 4 + i / 4 * 64 + i % 4) * n + column + tx * 4];
    reinterpret_cast<float4&>(line[0]) = {sums[i][0], sums[i][1], sums[i][2], sums[i][3]};
    reinterpret_cast<float4&>(line[64]) = {sums[i][4], sums[i][5], sums[i][6], sums[i][7]};
  }
}

constexpr int tma_shared_bytes = hopper::stages * sizeof(hopper::stage);

static __global__ void __launch_bounds__(256, 2)
    tma_product(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                float* c, int n) {
  using hopper::stages;
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): shared memory is never initialised
  extern __shared__ hopper::stage tiles[];
  __shared__ hopper::barrier full[stages];
  const int row = blockIdx.y * hopper::side;
  const int column = blockIdx.x * hopper::side;
  const int steps = n / hopper::depth;

  for (int step = 0; threadIdx.x == 0 && step < stages && step < steps; ++step) {
    hopper::start(full[step]);
    hopper::fetch(tiles[step], full[step], a, b, step, row, column);
  }
  __syncthreads();

  hopper::fragments sums = {};
  for (int step = 0; step < steps; ++step) {
    const int at = step % stages;
    hopper::wait(full[at], step / stages);
    hopper::multiply(sums, tiles[at], threadIdx.x / 32, threadIdx.x % 32);
    __syncthreads();
    if (threadIdx.x == 0 && step + stages < steps)
      hopper::fetch(tiles[at], full[at], a, b, step + stages, row, column);
  }
  hopper::store(sums, &c[row * n + column], n, threadIdx.x / 32, threadIdx.x % 32);
}

static __global__ void __launch_bounds__(256)
    wide_stencil(const float* __restrict__ in, float* __restrict__ out, int width) {
  using namespace problems;
  const int x = blockIdx.x * 64 + threadIdx.x;
  const int y = (blockIdx.y * 4 + threadIdx.y) * column;
  float sums[column] = {};
#pragma unroll
  for (int dy = 0; dy < column + 2 * radius; ++dy) {
    const float* line = &in[(y + dy) * (width + 2 * radius) + x];
#pragma unroll
    for (int dx = 0; dx <= 2 * radius; ++dx) {
#pragma unroll
      for (int i = 0; i < column; ++i) {
        if (i <= dy && dy <= i + 2 * radius) sums[i] += weight(dx, dy - i) * line[dx];
      }
    }
  }
#pragma unroll
  for (int i = 0; i < column; ++i) out[(y + i) * width + x] = sums[i];
}

static __global__ void __launch_bounds__(256)
    softmax(const float* __restrict__ in, float* __restrict__ out, int rows, int columns) {
  const int row = blockIdx.x * 8 + threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  if (row >= rows) return;
  const float* x = in + static_cast<long long>(row) * columns;
  float* y = out + static_cast<long long>(row) * columns;

  float most = -3.4e38F;
  for (int i = lane; i < columns; i += 32) most = fmaxf(most, x[i]);
  for (int by = 16; by > 0; by /= 2) most = fmaxf(most, __shfl_xor_sync(~0U, most, by));

  float sum = 0;
  for (int i = lane; i < columns; i += 32) sum += __expf(x[i] - most);
  for (int by = 16; by > 0; by /= 2) sum += __shfl_xor_sync(~0U, sum, by);

  const float scale = __fdividef(1, sum);
  for (int i = lane; i < columns; i += 32) y[i] = __expf(x[i] - most) * scale;
}

static __global__ void __launch_bounds__(256)
    layer_norm(const float* __restrict__ in, const float* __restrict__ gain,
               const float* __restrict__ bias, float* __restrict__ out, int columns) {
  using reduce = cub::BlockReduce<float, 256, cub::BLOCK_REDUCE_RAKING>;
  __shared__ reduce::TempStorage storage;
  __shared__ float total;
  const float* x = in + static_cast<long long>(blockIdx.x) * columns;
  float* y = out + (x - in);

  float sum = 0;
  for (int i = threadIdx.x; i < columns; i += 256) sum += x[i];
  sum = reduce(storage).Sum(sum);
  if (threadIdx.x == 0) total = sum;
  __syncthreads();
  const float mean = total / static_cast<float>(columns);

  sum = 0;
  for (int i = threadIdx.x; i < columns; i += 256) sum += (x[i] - mean) * (x[i] - mean);
  sum = reduce(storage).Sum(sum);
  if (threadIdx.x == 0) total = sum;
  __syncthreads();
  const float variance = total / static_cast<float>(columns);

  const float scale = rsqrtf(variance + 1e-5F);
  for (int i = threadIdx.x; i < columns; i += 256) y[i] = (x[i] - mean) * scale * gain[i] + bias[i];
}

static __global__ void __launch_bounds__(256)
    transposition(const float* __restrict__ in, float* __restrict__ out, unsigned n) {
  __shared__ float tile[32][33];
  const unsigned left = blockIdx.x * 32;
  const unsigned top = blockIdx.y * 32;
#pragma unroll
  for (unsigned j = 0; j < 32; j += 8)
    tile[threadIdx.y + j][threadIdx.x] = in[(top + threadIdx.y + j) * n + left + threadIdx.x];
  __syncthreads();
#pragma unroll
  for (unsigned j = 0; j < 32; j += 8)
    out[(left + threadIdx.y + j) * n + top + threadIdx.x] = tile[threadIdx.x][threadIdx.y + j];
}

static __global__ void __launch_bounds__(256)
    sparse_product(const int* __restrict__ starts, const int* __restrict__ columns,
                   const float* __restrict__ values, const float* __restrict__ x,
                   float* __restrict__ y, int rows) {
  const int row = blockIdx.x * 8 + threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  if (row >= rows) return;
  const int end = starts[row + 1];
  float sum = 0;
  for (int i = starts[row] + lane; i < end; i += 32) sum += values[i] * x[columns[i]];
  for (int by = 16; by > 0; by /= 2) sum += __shfl_down_sync(~0U, sum, by);
  if (lane == 0) y[row] = sum;
}

static __global__ void __launch_bounds__(256)
    scaled_sum(float a, const float* __restrict__ x, const float* __restrict__ y,
               float* __restrict__ out, int n) {
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
    out[i] = a * x[i] + y[i];
}

static __global__ void __launch_bounds__(256)
    table_filter(const __grid_constant__ problems::table taps, const float* __restrict__ in,
                 float* __restrict__ out, int n) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
#pragma unroll 16
  for (int k = 0; k < taps.count; ++k) sum += taps.weights[k] * in[i + k];
  out[i] = sum;
}

}  // namespace handwritten

// NOLINTEND(bugprone-narrowing-conversions, bugprone-implicit-widening-*)
#pragma GCC diagnostic pop
