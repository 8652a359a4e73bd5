#pragma once

// An RMS norm of bfloat16 rows, with a block for each. It comes after <cuda_bf16.h> and the
// collectives.

namespace serving {

namespace ec = echelon;
using bf16 = __nv_bfloat16;

// [kernels]
template <unsigned N>
struct rms {  // for one length, so the row stays in registers
  template <class H>
  __device__ void operator()(H h, const bf16* in, const bf16* gain, bf16* out, unsigned) const {
    constexpr unsigned each = 8 * H::static_count(ec::thread, ec::block);
    const auto row = h.rank(ec::block) * N;
    const auto t = ec::tile<8, (N + each - 1) / each>(h, ec::block, N);
    const auto x = t.load(in + row), g = t.load(gain);
    const float squares = ec::reduce(t, ec::map([](float v) { return v * v; }, x));
    const float scale = rsqrtf(squares * (1.F / N) + 1e-5F);
    t.store(out + row, ec::map([=](float v, float w) { return v * scale * w; }, x, g));
  }
};

struct rms_any_length {  // reads the row twice
  __device__ void operator()(auto h, const bf16* in, const bf16* gain, bf16* out,
                             unsigned n) const {
    const auto row = h.rank(ec::block) * n;
    float squares = 0;
    for (const auto t : ec::tiles<8>(h, ec::block, n))
      squares = t.fold(squares, ec::map([](float v) { return v * v; }, t.load(in + row)));
    const float scale = rsqrtf(ec::reduce(h, ec::block, squares) / float(n) + 1e-5F);
    const auto scaled = [=](float v, float w) { return v * scale * w; };
    for (const auto t : ec::tiles<8>(h, ec::block, n))
      t.store(out + row, ec::map(scaled, t.load(in + row), t.load(gain)));
  }
};
// [end]

}  // namespace serving
