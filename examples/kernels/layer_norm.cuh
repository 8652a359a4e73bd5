#pragma once

// Comes after the collectives are imported or included. NVRTC compiles this file too.

// [layer-norm]
/// A block for each row. It may be of any size that holds the row.
template <int Runs>
struct layer_norm {
  __device__ void operator()(auto h, const float* in, const float* gain, const float* bias,
                             float* out, unsigned n) const {
    using echelon::map, echelon::reduce;
    const auto row = h.rank(echelon::block) * n;
    const auto t = echelon::tile<4, Runs>(h, echelon::block, n);
    const auto x = t.load(in + row);
    const float mean = reduce(t, x) / float(n);
    const auto centred = map([=](float v) { return v - mean; }, x);
    const float variance = reduce(t, map([](float v) { return v * v; }, centred)) / float(n);
    const float scale = rsqrtf(variance + 1e-5F);
    const auto finish = [=](float v, float g, float b) { return v * scale * g + b; };
    t.store(out + row, map(finish, centred, t.load(gain), t.load(bias)));
  }
};
// [end]
