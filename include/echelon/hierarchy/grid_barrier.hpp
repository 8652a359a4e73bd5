#pragma once

// How one thread of each block waits for the other blocks of the grid.

#include <echelon/hierarchy/registers.hpp>

namespace echelon::ECHELON_DETAIL {

/// Whether no GPU with so many multiprocessors runs all these blocks at once.
ECHELON_HOST_DEVICE constexpr bool cannot_all_run(u64 blocks, u32 warps_each, u32 multiprocessors) {
  return blocks > u64{warps_each > 2 ? 64 / warps_each : 32} * multiprocessors;
}

#ifdef __CUDACC__

/// Each barrier adds this to its counter in all, as cooperative groups expect.
inline constexpr u32 barrier_phase = u32{1} << 31;

/// Gives what `await_blocks` needs.
__device__ __forceinline__ u32 arrive_at(u32* counter, u64 blocks, bool is_first) {
  u32 before = 0;
  asm volatile("atom.release.gpu.add.u32 %0, [%1], %2;"
               : "=r"(before)
               : "l"(counter), "r"(is_first ? barrier_phase - static_cast<u32>(blocks - 1) : 1)
               : "memory");
  return before;
}

__device__ __forceinline__ void await_blocks(const u32* counter, u32 before) {
  // NOLINTNEXTLINE(bugprone-infinite-loop): it does not read the instruction
  for (u32 now = before; (now ^ before) < barrier_phase;)
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(now) : "l"(counter) : "memory");
}

#endif
#ifdef __CUDA_ARCH__

ECHELON_DEVICE inline void stop_grid() {
  ECHELON_STOP("echelon: sync(grid) needs a cooperative launch; set {.cooperative = true}");
  __builtin_unreachable();
}

/// The driver gives a cooperative launch a counter, after one other word, at the address in two
/// registers. Cooperative groups use it too.
/// After a stream's first cooperative launch, the driver leaves the counter to its other launches
/// too.
template <class Shape>
__device__ __forceinline__ void meet_other_blocks(const Shape* h, const position& at) {
  u32* workspace = nullptr;
  asm("{ .reg .b32 high, low; mov.b32 high, %%envreg1; mov.b32 low, %%envreg2; "
      "mov.b64 %0, {low, high}; }"
      : "=l"(workspace));
  if (workspace == nullptr) stop_grid();
  const u64 blocks = detail::count_between<u64, block_height, grid_height>(h);
  const bool is_first = detail::is_first_between<block_height, grid_height>(h, at);
  const u32 before = arrive_at(workspace + 1, blocks, is_first);
  if (is_first) {
    u32 multiprocessors = 0;
    asm("mov.u32 %0, %%nsmid;" : "=r"(multiprocessors));
    const u32 warps = detail::count_between<u32, warp_height, block_height>(h);
    if (cannot_all_run(blocks, warps, multiprocessors)) stop_grid();
  }
  await_blocks(workspace + 1, before);
}

#endif

}  // namespace echelon::ECHELON_DETAIL
