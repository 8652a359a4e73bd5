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

/// The assembler charges a kernel for all barriers unless their numbers are constants.
template <bool Votes, u32 Low, u32 High>
__device__ __forceinline__ bool meet_at_barrier(u32 number, u32 threads, bool flag) {
  u32 found = flag ? 1 : 0;
  if constexpr (constexpr u32 middle = (Low + High) / 2; Low < High) {
    return number <= middle
               ? detail::meet_at_barrier<Votes, Low, middle>(number, threads, flag)
               : detail::meet_at_barrier<Votes, middle + 1, High>(number, threads, flag);
  } else if constexpr (Votes) {
    asm volatile(
        "{ .reg .pred p; setp.ne.u32 p, %0, 0; barrier.red.or.pred p, %1, %2, p; "
        "selp.u32 %0, 1, 0, p; }"
        : "+r"(found)
        : "n"(Low), "r"(threads)
        : "memory");
  } else {
    asm volatile("barrier.sync %0, %1;" : : "n"(Low), "r"(threads) : "memory");
  }
  return found != 0;
}

/// Nothing clears shared memory, so a word means something only where it echoes the one before it.
struct mailbox {
  u32 call, answer;      // by which a group's first warp knows that this warp has come
  u32 request, release;  // by which this warp knows that all have. The lowest bit is the flag
};

/// The same without a named barrier. `box` is the first warp's, and the others' follow it.
__device__ __noinline__ inline bool meet_by_mail(volatile mailbox* box, u32 thread, u32 warps,
                                                 bool flag) {
  const bool leads = thread < threads_per_warp;
  const bool has_box = leads ? thread != 0 && thread < warps : thread % threads_per_warp == 0;
  box += leads ? thread : thread / threads_per_warp;
  __syncwarp();
  flag = __any_sync(~0U, flag) != 0;
  u32 request = 0;
  if (has_box && leads) {
    const u32 call = box->answer + 1;
    for (box->call = call; box->answer != call;) continue;
    __threadfence_block();
    request = box->request;
  } else if (has_box) {
    request = ((box->release & ~1U) + 2) | (flag ? 1 : 0);
    box->request = request;
    __threadfence_block();
    for (u32 call = box->call; (box->release ^ request) > 1; call = box->call) box->answer = call;
    request = box->release;
  }
  __syncwarp();
  flag = __any_sync(~0U, flag || request % 2 != 0) != 0;
  __threadfence_block();
  if (has_box && leads) box->release = (request & ~1U) | (flag ? 1 : 0);
  return flag;
}

template <int Height, bool Votes, class Shape>
__device__ __forceinline__ bool meet_in_group(const Shape* h, const position& at, bool flag) {
  constexpr u32 size = threads_at<Height> / threads_per_warp;
  constexpr size_t known = static_count_between<Shape, warp_height, block_height>;
  constexpr u32 most_warps = known == dynamic ? max_block_threads / threads_per_warp : u32(known);
  constexpr u32 latest = first_barrier(size, most_warps);
  constexpr u32 highest = latest + (most_warps - 1) / size;
  const u32 first =
      known == dynamic
          ? first_barrier(size, detail::count_between<u32, warp_height, block_height>(h))
          : latest;
  const u32 group = detail::rank_between<u32, Height, block_height>(h, at);
  const u32 warps = detail::groups_for<threads_per_warp>(detail::threads_in_group<Height>(h, at));
  constexpr bool is_usual = size == 4 || size == 8 || size == 16;
  if constexpr (known == dynamic ? !is_usual : latest == named_barriers) {
    // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): shared memory is never initialised
    __shared__ mailbox boxes[most_warps];
    if (first == named_barriers)
      return meet_by_mail(boxes + group * size,
                          detail::rank_between<u32, thread_height, Height>(h, at), warps, flag);
  }
  constexpr u32 high =
      (known == dynamic && !is_usual) || highest >= named_barriers ? named_barriers - 1 : highest;
  return detail::meet_at_barrier<Votes, known == dynamic ? 0 : latest % named_barriers, high>(
      first + group, warps * threads_per_warp, flag);
}

#endif

}  // namespace echelon::ECHELON_DETAIL
