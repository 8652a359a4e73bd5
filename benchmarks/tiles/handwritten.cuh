#pragma once

// The kernels of examples/kernels/rows.cuh in plain CUDA. Each keeps its row in registers, and
// knows what tiles must find out: either that its rows are aligned, or their constant length.

#include <cuda_bf16.h>

namespace handwritten {

using bf16 = __nv_bfloat16;

/// Eight elements in one access.
struct alignas(16) wide {
  static constexpr int size = 8;
  using bytes = uint2;
  unsigned pairs[4];

  __device__ static wide load(const bf16* from) {
    const uint4 got = *reinterpret_cast<const uint4*>(from);
    return {{got.x, got.y, got.z, got.w}};
  }
  __device__ void store(bf16* to) const {
    *reinterpret_cast<uint4*>(to) = {pairs[0], pairs[1], pairs[2], pairs[3]};
  }
  __device__ float operator[](int at) const {
    return __uint_as_float(at % 2 == 0 ? pairs[at / 2] << 16 : pairs[at / 2] & 0xffff0000);
  }
  template <class F>
  __device__ static wide of(F f) {
    wide made;
#pragma unroll
    for (int i = 0; i < 4; ++i)
      asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(made.pairs[i]) : "f"(f(2 * i)), "f"(f(2 * i + 1)));
    return made;
  }
  template <class F>
  __device__ static bytes bytes_of(F f) {
    const auto word = [&](int i) {
      return __byte_perm(__byte_perm(f(i), f(i + 1), 0x40), __byte_perm(f(i + 2), f(i + 3), 0x40),
                         0x5410);
    };
    return {word(0), word(4)};
  }
  __device__ wide operator+(wide other) const {
#pragma unroll
    for (int i = 0; i < 4; ++i)
      asm("add.rn.bf16x2 %0, %0, %1;" : "+r"(other.pairs[i]) : "r"(pairs[i]));
    return other;
  }
  __device__ float most() const {
    wide best = *this;
#pragma unroll
    for (int i = 1; i < 4; ++i) asm("max.bf16x2 %0, %0, %1;" : "+r"(best.pairs[0]) : "r"(pairs[i]));
    return fmaxf(best[0], best[1]);
  }
};

/// One element, so that neighbouring threads have neighbouring ones.
struct narrow {
  static constexpr int size = 1;
  using bytes = unsigned char;
  bf16 one;

  __device__ static narrow load(const bf16* from) { return {*from}; }
  __device__ void store(bf16* to) const { *to = one; }
  __device__ float operator[](int) const { return one; }
  template <class F>
  __device__ static narrow of(F f) {
    return {f(0)};
  }
  template <class F>
  __device__ static bytes bytes_of(F f) {
    return static_cast<bytes>(f(0));
  }
  __device__ narrow operator+(narrow other) const { return {one + other.one}; }
  __device__ float most() const { return one; }
};

/// `Threads` in each of `Blocks` blocks hold a row. A `Length` of 0 is known only at run time.
template <unsigned Threads, unsigned Blocks, int Runs, unsigned Length>
struct team {
  using pack = std::conditional_t<Length == 0, wide, narrow>;
  static constexpr unsigned block = Threads < 128 ? 128 : Threads;
  static constexpr unsigned step = Threads * Blocks * pack::size;
  static constexpr int packs = Length == 0 ? Runs : int{(Length + step - 1) / step};

  unsigned n;
  unsigned rank = Blocks > 1 ? blockIdx.x % Blocks* Threads + threadIdx.x : threadIdx.x % Threads;
  std::size_t row = Threads < block ? blockIdx.x * (block / Threads) + threadIdx.x / Threads
                                    : blockIdx.x / Blocks;

  __device__ explicit team(unsigned length) : n(Length == 0 ? length : Length) {
    if (threadIdx.x >= block) __builtin_unreachable();
    if constexpr (Blocks > 1) asm volatile("barrier.cluster.arrive.relaxed;");
  }

  /// Calls `f(pack's number, its first element)` for each pack in the row.
  template <class F>
  __device__ __forceinline__ void each(F f) const {
#pragma unroll
    for (int k = 0; k < packs; ++k) {
      const unsigned at = static_cast<unsigned>(k) * step + rank * pack::size;
      if (at < n) f(k, at);
    }
  }

  /// Each `Call` has shared memory of its own, and so needs one barrier.
  template <int Call, class T, class InWarp, class Op>
  __device__ T reduce(T value, T neutral, InWarp in_warp, Op op) const {
    value = in_warp(value);
    if constexpr (Threads > 32) {
      constexpr unsigned warps = Threads / 32 * Blocks;
      __shared__ __align__(16) T totals[warps];
      const unsigned lane = threadIdx.x % 32;
      if constexpr (Blocks > 1) {
        if constexpr (Call == 0) asm volatile("barrier.cluster.wait;");
        T* remote = nullptr;
        asm("mapa.u64 %0, %1, %2;" : "=l"(remote) : "l"(&totals[rank / 32]), "r"(lane % Blocks));
        if (lane < Blocks) *remote = value;
        asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory");
      } else {
        if (lane == 0) totals[rank / 32] = value;
        __syncthreads();
      }
      if constexpr (warps <= 16) {
        value = totals[0];
#pragma unroll
        for (unsigned other = 1; other < warps; ++other) value = op(value, totals[other]);
      } else {
        value = neutral;
#pragma unroll
        for (unsigned other = 0; other < warps; other += 32)
          if (other + lane < warps) value = op(value, totals[other + lane]);
        value = in_warp(value);
      }
    }
    return value;
  }

  template <int Call>
  __device__ float sum(float value) const {
    const auto in_warp = [](float own) {
#pragma unroll
      for (int distance = 16; distance > 0; distance /= 2)
        own += __shfl_xor_sync(~0U, own, distance);
      return own;
    };
    return reduce<Call>(value, 0.F, in_warp, [](float a, float b) { return a + b; });
  }

  /// Of floats as integers in the same order, which one instruction reduces.
  __device__ int most(int key) const {
    return reduce<0>(
        key, INT_MIN, [](int own) { return __reduce_max_sync(~0U, own); },
        [](int a, int b) { return max(a, b); });
  }
};

/// Turns a float's bits into an integer of the same order, and back.
__device__ inline int ordered(int bits) { return bits ^ (bits >> 31 & INT_MAX); }

template <class Team, bool Adds>
__global__ void __launch_bounds__(Team::block)
    rms_norm(const bf16* __restrict__ gain, bf16* x, bf16* other, unsigned length) {
  using pack = typename Team::pack;
  const Team team(length);
  x += team.row * team.n;
  other += team.row * team.n;
  pack z[Team::packs], more[Team::packs], g[Team::packs];
  team.each([&](int k, unsigned at) {
    z[k] = pack::load(x + at);
    if constexpr (Adds) more[k] = pack::load(other + at);
  });
  team.each([&](int k, unsigned at) { g[k] = pack::load(gain + at); });
  float squares = 0;
  team.each([&](int k, unsigned at) {
    if constexpr (Adds) (z[k] = z[k] + more[k]).store(other + at);
#pragma unroll
    for (int i = 0; i < pack::size; ++i) squares += z[k][i] * z[k][i];
  });
  const float scale = rsqrtf(__fdividef(team.template sum<0>(squares), float(team.n)) + 1e-5F);
  team.each([&](int k, unsigned at) {
    pack::of([&](int i) { return z[k][i] * scale * g[k][i]; }).store((Adds ? x : other) + at);
  });
}

template <class Team>
__global__ void __launch_bounds__(Team::block)
    softmax(const bf16* __restrict__ in, bf16* __restrict__ out, unsigned length) {
  using pack = typename Team::pack;
  const Team team(length);
  pack x[Team::packs];
  team.each([&](int k, unsigned at) { x[k] = pack::load(in + team.row * team.n + at); });
  float most = -INFINITY;
  team.each([&](int k, unsigned) { most = fmaxf(most, x[k].most()); });
  most = __int_as_float(ordered(team.most(ordered(__float_as_int(most)))));
  float e[Team::packs][pack::size];
  float sum = 0;
  team.each([&](int k, unsigned) {
#pragma unroll
    for (int i = 0; i < pack::size; ++i) sum += e[k][i] = __expf(x[k][i] - most);
  });
  const float scale = __fdividef(1, team.template sum<1>(sum));
  team.each([&](int k, unsigned at) {
    pack::of([&](int i) { return e[k][i] * scale; }).store(out + team.row * team.n + at);
  });
}

/// It needs no team, so a row may take any number of blocks, along x.
template <class Pack, int Packs>
__global__ void __launch_bounds__(128)
    silu_and_multiply(const bf16* __restrict__ in, bf16* __restrict__ out, unsigned n) {
  const std::size_t row = std::size_t{blockIdx.y} * n;
  const unsigned first = (blockIdx.x * Packs * 128 + threadIdx.x) * Pack::size;
  Pack g[Packs], v[Packs];
#pragma unroll
  for (unsigned k = 0, at = first; k < Packs; ++k, at += 128 * Pack::size) {
    if (at >= n) continue;
    g[k] = Pack::load(in + 2 * row + at);
    v[k] = Pack::load(in + 2 * row + n + at);
  }
#pragma unroll
  for (unsigned k = 0, at = first; k < Packs; ++k, at += 128 * Pack::size) {
    if (at >= n) continue;
    Pack::of([&](int i) {
      return __fdividef(g[k][i], 1 + __expf(-g[k][i])) * v[k][i];
    }).store(out + row + at);
  }
}

/// A value and its index make one integer, since a row is shorter than 2^16.
template <class Team>
__global__ void __launch_bounds__(Team::block)
    argmax(const bf16* __restrict__ in, unsigned* __restrict__ out, unsigned length) {
  using pack = typename Team::pack;
  const Team team(length);
  pack x[Team::packs];
  team.each([&](int k, unsigned at) { x[k] = pack::load(in + team.row * team.n + at); });
  float most = -INFINITY;
  unsigned where = 0xffff;
  team.each([&](int k, unsigned at) {
#pragma unroll
    for (int i = 0; i < pack::size; ++i) {
      if (x[k][i] > most) where = at + static_cast<unsigned>(i);
      most = fmaxf(most, x[k][i]);
    }
  });
  const int key = (ordered(__float_as_int(most)) & ~0xffff) | static_cast<int>(0xffff - where);
  const int best = team.most(key);
  if (team.rank == 0) out[team.row] = static_cast<unsigned>(0xffff - (best & 0xffff));
}

template <class Team>
__global__ void __launch_bounds__(Team::block)
    quantize(const bf16* __restrict__ in, signed char* __restrict__ out, float* __restrict__ steps,
             unsigned length) {
  using pack = typename Team::pack;
  const Team team(length);
  pack x[Team::packs];
  team.each([&](int k, unsigned at) { x[k] = pack::load(in + team.row * team.n + at); });
  float most = 0;
  team.each([&](int k, unsigned) {
#pragma unroll
    for (int i = 0; i < pack::size; ++i) most = fmaxf(most, fabsf(x[k][i]));
  });
  most = __int_as_float(team.most(__float_as_int(most)));
  const float scale = most > 0 ? __fdividef(127, most) : 0;
  team.each([&](int k, unsigned at) {
    *reinterpret_cast<typename pack::bytes*>(out + team.row * team.n + at) = pack::bytes_of(
        [&](int i) { return static_cast<unsigned>(__float2int_rn(x[k][i] * scale)); });
  });
  if (team.rank == 0) steps[team.row] = most * (1.F / 127);
}

}  // namespace handwritten
