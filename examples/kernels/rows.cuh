#pragma once

// Kernels over rows of bfloat16. Each is launched with one `Level` for each row, and no more. Its
// threads hold `8 * Runs` elements each. It comes after <cuda_bf16.h> and the collectives.

namespace rows {

namespace ec = echelon;
using bf16 = __nv_bfloat16;

template <int Runs, class Level = ec::block_level>
struct rms_norm {
  static constexpr bool restrict_pointers = true;
  __device__ void operator()(auto h, const bf16* in, const bf16* gain, bf16* out,
                             unsigned n) const {
    const auto row = h.rank(Level{}) * n;
    const auto t = ec::tile<8, Runs>(h, Level{}, n);
    const auto x = t.load(in + row), g = t.load(gain);
    const float squares = ec::reduce(t, ec::map([](float v) { return v * v; }, x));
    const float scale = rsqrtf(__fdividef(squares, float(n)) + 1e-5F);
    t.store(out + row, ec::map([=](float v, float w) { return v * scale * w; }, x, g));
  }
};

template <int Runs, class Level = ec::block_level>
struct add_rms_norm {
  __device__ void operator()(auto h, bf16* x, bf16* sum, const bf16* gain, unsigned n) const {
    const auto row = h.rank(Level{}) * n;
    const auto t = ec::tile<8, Runs>(h, Level{}, n);
    const auto z = ec::map(ec::plus{}, t.load(x + row), t.load(sum + row)), g = t.load(gain);
    t.store(sum + row, z);
    const float squares = ec::reduce(t, ec::map([](float v) { return v * v; }, z));
    const float scale = rsqrtf(__fdividef(squares, float(n)) + 1e-5F);
    t.store(x + row, ec::map([=](float v, float w) { return v * scale * w; }, z, g));
  }
};

template <int Runs, class Level = ec::block_level>
struct softmax {
  __device__ void operator()(auto h, const bf16* in, bf16* out, unsigned n) const {
    const auto row = h.rank(Level{}) * n;
    const auto t = ec::tile<8, Runs>(h, Level{}, n);
    const auto x = t.load(in + row);
    const float most = ec::reduce(t, x, ec::maximum{});
    const auto e = ec::map([=](float v) { return __expf(v - most); }, x);
    const float scale = __fdividef(1, ec::reduce(t, e));
    t.store(out + row, ec::map([=](float v) { return v * scale; }, e));
  }
};

/// A row of `in` is `n` gates and then `n` values. This one needs no team, so it is launched with
/// `cover(n, rows).per_thread(8 * Runs)`, and a row takes as many blocks as that gives.
template <int Runs>
struct silu_and_multiply {
  __device__ void operator()(auto h, const bf16* in, bf16* out, unsigned n) const {
    const unsigned each = h.count(ec::thread, ec::block) * 8 * Runs;
    const auto [piece, row, layer] = h.index(ec::block);
    const auto t = ec::tile<8, Runs>(h, ec::block, min(each, n - piece * each));
    const auto start = 1ULL * row * n, from = 2 * start + piece * each;
    const auto gated = [](float g, float v) { return __fdividef(g, 1 + __expf(-g)) * v; };
    t.store(out + from - start, ec::map(gated, t.load(in + from), t.load(in + from + n)));
  }
};

// [argmax]
template <int Runs, class Level = ec::block_level>
struct argmax {
  __device__ void operator()(auto h, const bf16* in, unsigned* out, unsigned n) const {
    const auto t = ec::tile<8, Runs>(h, Level{}, n);
    const auto best = ec::reduce(t, t.indexed(t.load(in + h.rank(Level{}) * n)), ec::maximum{});
    if (h.is_first(ec::thread, Level{})) out[h.rank(Level{})] = best.index;
  }
};
// [end]

template <int Runs, class Level = ec::block_level>
struct quantize {
  __device__ void operator()(auto h, const bf16* in, signed char* out, float* steps,
                             unsigned n) const {
    const auto t = ec::tile<8, Runs>(h, Level{}, n);
    const auto x = t.load(in + h.rank(Level{}) * n);
    const float most = ec::reduce(t, ec::map([](float v) { return fabsf(v); }, x), ec::maximum{});
    const float s = most > 0 ? __fdividef(127, most) : 0;
    t.store(out + h.rank(Level{}) * n, ec::map([=](float v) { return __float2int_rn(v * s); }, x));
    if (h.is_first(ec::thread, Level{})) steps[h.rank(Level{})] = most * (1.F / 127);
  }
};

}  // namespace rows
