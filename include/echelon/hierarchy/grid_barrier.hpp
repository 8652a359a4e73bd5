#pragma once

// How one thread of each block waits for the other blocks of the grid.

#include <echelon/hierarchy/registers.hpp>

namespace echelon::ECHELON_DETAIL {

/// A barrier of the grid that has not opened yet.
struct grid_wait {
  u32 threads_per_block;
  u64 blocks;
  u64 arrived;
  u32 multiprocessors;
  u64 nanoseconds;
};

/// Whether the blocks that are missing wait for room. That is sure if no GPU could hold the grid. A
/// kernel cannot see what else limits it, so for the rest it takes ten seconds of a wait by equally
/// many blocks on each multiprocessor.
ECHELON_HOST_DEVICE constexpr bool is_stuck(grid_wait wait) {
  const u32 by_threads = 64 / detail::groups_for<threads_per_warp>(wait.threads_per_block);
  if (wait.blocks > u64{by_threads < 32 ? by_threads : 32} * wait.multiprocessors) return true;
  return wait.nanoseconds > 10'000'000'000 &&
         static_cast<u32>(wait.arrived) % wait.multiprocessors == 0;
}

#ifdef __CUDA_ARCH__

ECHELON_DEVICE inline void stop_grid() {
  ECHELON_STOP("echelon: sync(grid) needs a cooperative launch; set {.cooperative = true}");
  __builtin_unreachable();
}

/// Watches the first block's wait. After a stream's first cooperative launch, the driver leaves the
/// counter to its other launches too, so they can be told only by blocks that never start.
struct grid_watch {
  u32 polls = 0;
  u64 since = 0;

  __device__ __forceinline__ void poll(u32 threads, u64 blocks, u32 missing) {
    if (++polls % 1024 != 0) return;
    u32 multiprocessors = 0;
    u64 now = 0;
    asm volatile("mov.u32 %0, %%nsmid; mov.u64 %1, %%globaltimer;"
                 : "=r"(multiprocessors), "=l"(now));
    if (since == 0) since = now;
    if (is_stuck({threads, blocks, blocks - missing, multiprocessors, now - since})) stop_grid();
  }
};

/// The driver gives a cooperative launch a counter, after one other word, at the address in two
/// registers. Cooperative groups use it too, and expect each barrier to add 2^31 to it in all.
template <class Shape>
__device__ __forceinline__ void meet_other_blocks(const Shape* h, const position& at) {
  u64 workspace = 0;
  asm("{ .reg .b32 high, low; mov.b32 high, %%envreg1; mov.b32 low, %%envreg2; "
      "mov.b64 %0, {low, high}; }"
      : "=l"(workspace));
  if (workspace == 0) stop_grid();
  constexpr u32 phase = u32{1} << 31;
  const u64 blocks = detail::count_between<u64, block_height, grid_height>(h);
  const bool is_first = detail::is_first_between<block_height, grid_height>(h, at);
  u32 before = 0;
  asm volatile("atom.release.gpu.add.u32 %0, [%1 + 4], %2;"
               : "=r"(before)
               : "l"(workspace), "r"(is_first ? phase - static_cast<u32>(blocks - 1) : 1)
               : "memory");
  for (grid_watch watch;;) {
    u32 now = 0;
    asm volatile("ld.acquire.gpu.u32 %0, [%1 + 4];" : "=r"(now) : "l"(workspace) : "memory");
    if ((now ^ before) >= phase) return;
    if (is_first)
      watch.poll(detail::count_between<u32, thread_height, block_height>(h), blocks,
                 phase - now % phase);
  }
}

#endif

}  // namespace echelon::ECHELON_DETAIL
