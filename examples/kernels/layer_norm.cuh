#pragma once

// Comes after the collectives are imported or included. NVRTC compiles this file too.

// [layer-norm]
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
// [end]
