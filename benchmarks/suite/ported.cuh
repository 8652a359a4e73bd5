#pragma once

// The suite's kernels as functors. The two products are in examples/kernels.
// NVRTC compiles this file too. It comes after "problems.hpp", and after the collectives are
// imported or included.

/// A warp for each row.
struct softmax {
  static constexpr bool restrict_pointers = true;

  __device__ void operator()(echelon::any_hierarchy auto h, const float* __restrict__ in,
                             float* __restrict__ out, int rows, int columns) const {
    const int row = h.template rank_as<int>(echelon::warp, echelon::grid);
    if (row >= rows) return;
    const float* x = in + static_cast<long long>(row) * columns;
    float* y = out + static_cast<long long>(row) * columns;
    const auto mine = h.stride(columns, echelon::thread, echelon::warp);

    float most = -3.4e38F;
    for (const int i : mine) most = fmaxf(most, x[i]);
    most = echelon::reduce(h, echelon::warp, most, echelon::maximum{});

    float sum = 0;
    for (const int i : mine) sum += __expf(x[i] - most);
    const float scale = __fdividef(1, echelon::reduce(h, echelon::warp, sum));

    for (const int i : mine) y[i] = __expf(x[i] - most) * scale;
  }
};

/// A block for each row, of any size.
struct layer_norm {
  static constexpr bool restrict_pointers = true;

  __device__ void operator()(auto h, const float* in, const float* gain, const float* bias,
                             float* out, int columns) const {
    const float* x = in + h.rank(echelon::block) * static_cast<unsigned>(columns);
    float* y = out + (x - in);
    const auto mine = h.stride(columns, echelon::thread, echelon::block);

    float sum = 0;
    for (const int i : mine) sum += x[i];
    const float mean = echelon::reduce(h, echelon::block, sum) / static_cast<float>(columns);

    sum = 0;
    for (const int i : mine) sum += (x[i] - mean) * (x[i] - mean);
    const float variance = echelon::reduce(h, echelon::block, sum) / static_cast<float>(columns);

    const float scale = rsqrtf(variance + 1e-5F);
#pragma unroll 4
    for (const int i : mine) y[i] = (x[i] - mean) * scale * gain[i] + bias[i];
  }
};

/// `in` has a border of `radius` cells. Each thread takes `column` results, one below the other.
struct wide_stencil {
  static constexpr bool restrict_pointers = true;

  __device__ void operator()(echelon::any_hierarchy auto h, const float* __restrict__ in,
                             float* __restrict__ out, int width) const {
    using namespace problems;
    const int x = static_cast<int>(h.index().x);
    const int y = static_cast<int>(h.index().y) * column;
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
};

/// For a side that is a multiple of 32, in blocks of 32x8.
struct transposition {
  static constexpr bool restrict_pointers = true;
  using padded = echelon::local_accessor<float, 32, 33>;

  __device__ void operator()(echelon::any_hierarchy auto h, const float* __restrict__ in,
                             float* __restrict__ out, unsigned n, padded tile) const {
    const auto me = h.index(echelon::thread, echelon::block);
    const unsigned left = h.index(echelon::block).x * 32;
    const unsigned top = h.index(echelon::block).y * 32;
#pragma unroll
    for (unsigned j = 0; j < 32; j += 8)
      tile(me.y + j, me.x) = in[(top + me.y + j) * n + left + me.x];
    __syncthreads();
#pragma unroll
    for (unsigned j = 0; j < 32; j += 8)
      out[(left + me.y + j) * n + top + me.x] = tile(me.x, me.y + j);
  }
};

/// Compressed rows, with a warp for each.
struct sparse_product {
  static constexpr bool restrict_pointers = true;

  __device__ void operator()(echelon::any_hierarchy auto h, const int* __restrict__ starts,
                             const int* __restrict__ columns, const float* __restrict__ values,
                             const float* __restrict__ x, float* __restrict__ y, int rows) const {
    const int row = h.template rank_as<int>(echelon::warp, echelon::grid);
    if (row >= rows) return;
    const int start = starts[row];
    values += start;
    columns += start;
    float sum = 0;
    for (const int i : h.stride(starts[row + 1] - start, echelon::thread, echelon::warp))
      sum += values[i] * x[columns[i]];
    for (int by = 16; by > 0; by /= 2) sum += __shfl_down_sync(~0U, sum, static_cast<unsigned>(by));
    if (h.rank(echelon::thread, echelon::warp) == 0) y[row] = sum;
  }
};

struct scaled_sum {
  static constexpr bool restrict_pointers = true;

  __device__ void operator()(echelon::any_hierarchy auto h, float a, const float* __restrict__ x,
                             const float* __restrict__ y, float* __restrict__ out, int n) const {
    for (const int i : h.stride(n)) out[i] = a * x[i] + y[i];
  }
};

struct table_filter {
  static constexpr bool restrict_pointers = true;

  __device__ void operator()(echelon::any_hierarchy auto h, const problems::table& taps,
                             const float* in, float* out, int n) const {
    const int i = h.template rank_as<int>();
    if (i >= n) return;
    float sum = 0;
#pragma unroll 16
    for (int k = 0; k < taps.count; ++k) sum += taps.weights[k] * in[i + k];
    out[i] = sum;
  }
};
