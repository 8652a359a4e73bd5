#pragma once

// The instructions that a product needs on Hopper: TMA copies, their barriers, and tensor cores.
// Nothing here is particular to echelon.

#include <cuda.h>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
#define HOPPER_ASM(...) __trap()
#else
#define HOPPER_ASM(...) asm volatile(__VA_ARGS__)
#endif

namespace hopper {

constexpr int side = 128;
constexpr int depth = 64;
constexpr int stages = 3;

/// 16-bit floats, as TMA leaves them with its 128-byte swizzle.
struct alignas(1024) stage {
  unsigned short a[side][depth];
  unsigned short b[side][depth];
};

using barrier = unsigned long long;

/// One thread's part of a warp's 64x32 results.
using fragments = float[4][4][4];

__device__ __forceinline__ unsigned address_of(const void* shared) {
  return static_cast<unsigned>(__cvta_generic_to_shared(shared));
}

__device__ __forceinline__ void start([[maybe_unused]] barrier& full) {
  HOPPER_ASM(
      "mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(address_of(&full)) : "memory");
}

/// `map` must be in parameter, constant or global memory: a copy on the stack is an illegal
/// address.
__device__ __forceinline__ void copy([[maybe_unused]] void* to,
                                     [[maybe_unused]] const CUtensorMap& map,
                                     [[maybe_unused]] int x, [[maybe_unused]] int y,
                                     [[maybe_unused]] barrier& full) {
  HOPPER_ASM(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
      "[%0], [%1, {%2, %3}], [%4];" ::"r"(address_of(to)),
      "l"(&map), "r"(x), "r"(y), "r"(address_of(&full)) : "memory");
}

/// Starts the copies of one step's tiles. One thread calls this.
__device__ __forceinline__ void fetch(stage& to, barrier& full, const CUtensorMap& a,
                                      const CUtensorMap& b, int step, int row, int column) {
  HOPPER_ASM("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address_of(&full)),
             "n"(sizeof(stage)) : "memory");
  copy(to.a, a, step * depth, row, full);
  copy(to.b, b, step * depth, column, full);
}

/// Waits until a stage has been filled for the time numbered `round`.
__device__ __forceinline__ void wait([[maybe_unused]] barrier& full, [[maybe_unused]] int round) {
  unsigned done = 0;
  while (done == 0) {  // NOLINT(bugprone-infinite-loop): the asm sets it
    HOPPER_ASM(
        "{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}"
        : "=r"(done)
        : "r"(address_of(&full)), "r"(round % 2)
        : "memory");
  }
}

/// Loads 16x16 of a tile, from `row` and column `16 k`, as four 8x8 matrices.
__device__ __forceinline__ void load([[maybe_unused]] unsigned (&to)[4],
                                     const unsigned short (&tile)[side][depth], unsigned row,
                                     unsigned k, unsigned lane) {
  [[maybe_unused]] const unsigned from =
      address_of(tile) + (row + lane % 16) * 128 + ((2 * k + lane / 16) ^ lane % 8) * 16;
  HOPPER_ASM("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];" : "=r"(to[0]),
             "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(from) : "memory");
}

/// Adds the product of one stage. The block's eight warps stand in two rows.
__device__ __forceinline__ void multiply([[maybe_unused]] fragments& sums, const stage& from,
                                         unsigned warp, unsigned lane) {
#pragma unroll
  for (unsigned k = 0; k < depth / 16; ++k) {
    unsigned a[4][4] = {};
    unsigned b[2][4] = {};
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) load(a[i], from.a, warp / 4 * 64 + i * 16, k, lane);
#pragma unroll
    for (unsigned j = 0; j < 2; ++j) load(b[j], from.b, warp % 4 * 32 + j * 16, k, lane);
#pragma unroll
    for (unsigned at = 0; at < 16; ++at) {
      [[maybe_unused]] const unsigned i = at / 4;
      [[maybe_unused]] const unsigned j = at % 4;
      HOPPER_ASM(
          "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
          "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" : "+f"(sums[i][j][0]),
          "+f"(sums[i][j][1]), "+f"(sums[i][j][2]), "+f"(sums[i][j][3]) : "r"(a[i][0]),
          "r"(a[i][1]), "r"(a[i][2]), "r"(a[i][3]), "r"(b[j / 2][j % 2]), "r"(b[j / 2][j % 2 + 2]));
    }
  }
}

/// Writes a block's results, which start at `c`, in rows of `n`.
__device__ __forceinline__ void store(const fragments& sums, float* c, int n, unsigned warp,
                                      unsigned lane) {
#pragma unroll
  for (unsigned at = 0; at < 32; ++at) {
    const unsigned first = at % 2 * 2;
    const float* pair = &sums[at / 8][at / 2 % 4][first];
    const unsigned row = warp / 4 * 64 + at / 8 * 16 + at % 2 * 8 + lane / 4;
    const unsigned column = warp % 4 * 32 + at / 2 % 4 * 8 + lane % 4 * 2;
    const unsigned cell = row * static_cast<unsigned>(n) + column;
    reinterpret_cast<float2&>(c[cell]) = {pair[0], pair[1]};
  }
}

}  // namespace hopper

#undef HOPPER_ASM
