#pragma once

// How a group of warps waits for its own. Each call also tells whether any of them gave a flag.

#include <echelon/hierarchy/registers.hpp>

namespace echelon::ECHELON_DETAIL {

inline constexpr u32 named_barriers = 16;

/// The named barrier of the first group of `size` warps, which those of the other groups follow. No
/// two groups share one, whatever their sizes. So the sizes take theirs in turn, the usual ones
/// first, and one that finds too few gets `named_barriers`. A whole block has the block's.
ECHELON_HOST_DEVICE constexpr u32 first_barrier(u32 size, u32 warps) {
  u32 next = 1;
  ECHELON_UNROLL
  for (u32 turn = 0; turn < 32 && size < warps; ++turn) {
    const u32 each = turn < 3 ? 4U << turn : turn - 1;
    if (turn >= 3 && (each == 4 || each == 8 || each == 16)) continue;
    const u32 after = each < warps ? next + (warps + each - 1) / each : next;
    if (each == size) return after <= named_barriers ? next : named_barriers;
    if (after <= named_barriers) next = after;
  }
  return size < warps ? named_barriers : 0;
}

#ifdef __CUDA_ARCH__

/// The assembler charges a kernel for all barriers unless their numbers are constants, which take a
/// branch for each halving. Hopper then holds 4 blocks on a multiprocessor, and later GPUs only 1.
template <bool Votes, u32 Low, u32 High>
__device__ __forceinline__ bool meet_at_barrier(int first, int group, u32 threads, bool flag) {
  constexpr u32 middle = (Low + High) / 2;
  if constexpr (Low < High && (__CUDA_ARCH__ > 1000 || (ECHELON_SM_90 && High == Low + 1))) {
    return group <= int{middle} - first
               ? meet_at_barrier<Votes, Low, middle>(first, group, threads, flag)
               : meet_at_barrier<Votes, middle + 1, High>(first, group, threads, flag);
  } else {
    const int number = Low < High ? first + group : int{Low};
    u32 found = flag ? 1 : 0;
    // `Low` is in the text, or the optimiser would join the branches again.
    if constexpr (Votes)
      asm volatile(
          "{ .reg .pred p; setp.ne.u32 p, %0, 0; barrier.red.or.pred p, %1, %2, p; selp.u32 %0, 1, "
          "0, p; } // %3"
          : "+r"(found)
          : "r"(number), "r"(threads), "n"(Low)
          : "memory");
    else
      asm volatile("barrier.sync %0, %1; // %2" : : "r"(number), "r"(threads), "n"(Low) : "memory");
    return found != 0;
  }
}

/// Nothing clears shared memory, so a word means something only where it echoes the one before it.
struct mailbox {
  u32 call, answer;      // by which a group's first warp knows that this warp has come
  u32 request, release;  // by which this warp knows that all have. The lowest bit is the flag
};

/// The same without a named barrier. `boxes` has one for each of the group's `warps`.
__device__ __forceinline__ bool meet_by_mail(volatile mailbox* boxes, u32 thread, u32 warps,
                                             bool flag) {
  const auto fence = [] { asm volatile("fence.acq_rel.cta;" : : : "memory"); };
  const bool leads = thread < threads_per_warp;
  volatile mailbox& box = boxes[leads ? min(thread + 1, warps - 1) : thread / threads_per_warp];
  const u32 fresh = leads ? box.answer + 1 : (box.release & ~1U) + 2;
  __syncwarp();
  flag = __any_sync(~0U, flag) != 0;
  if (!leads) {
    box.request = fresh | u32{flag};
    fence();
    for (bool waits = true; __any_sync(~0U, waits) != 0;) {
      const u32 call = box.call;
      waits = (box.release ^ fresh) > 1;
      if (waits) box.answer = call;
    }
    fence();
    return box.release % 2 != 0;
  }
  if (warps == 1) return flag;
  for (box.call = fresh; __any_sync(~0U, box.answer != fresh) != 0;) continue;
  fence();
  const u32 request = box.request;
  flag = __any_sync(~0U, flag || request % 2 != 0) != 0;
  box.release = (request & ~1U) | u32{flag};
  return flag;
}

template <int Height, bool Votes, class Shape>
__device__ __forceinline__ bool meet_in_group(const Shape* h, const position& at, bool flag) {
  constexpr u32 size = threads_at<Height> / threads_per_warp;
  constexpr size_t known = static_count_between<Shape, warp_height, block_height>;
  constexpr u32 most = known == dynamic ? max_block_threads / threads_per_warp : u32(known);
  constexpr u32 latest = first_barrier(size, most);
  constexpr bool may_lack =
      latest == named_barriers || (known == dynamic && size != 4 && size != 8 && size != 16);
  const u32 first = first_barrier(size, detail::count_between<u32, warp_height, block_height>(h));
  const u32 group = detail::rank_between<u32, Height, block_height>(h, at);
  const u32 warps = detail::groups_for<threads_per_warp>(detail::threads_in_group<Height>(h, at));
  if constexpr (may_lack) {
    // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): shared memory is never initialised
    __shared__ mailbox boxes[most];
    const u32 thread = detail::rank_between<u32, thread_height, Height>(h, at);
    if (first == named_barriers) return meet_by_mail(boxes + group * size, thread, warps, flag);
  }
  constexpr u32 low = known == dynamic || may_lack ? 0 : latest;
  constexpr u32 high = may_lack ? named_barriers - 1 : latest + (most - 1) / size;
  return meet_at_barrier<Votes, low, high>(static_cast<int>(first), static_cast<int>(group),
                                           warps * threads_per_warp, flag);
}

#endif

}  // namespace echelon::ECHELON_DETAIL
