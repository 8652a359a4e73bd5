#pragma once

#include <echelon/collectives/cluster.hpp>
#include <echelon/tiles/operations.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

template <class Team>
__device__ __forceinline__ bool any_in([[maybe_unused]] const Team& team, bool flag) {
  u32 found = flag ? 1 : 0;
#ifdef __CUDA_ARCH__
  if constexpr (Team::height == thread_height) {
    return flag;
  } else if constexpr (Team::height <= warp_height) {
    return __any_sync(team.mask(), flag) != 0;
  } else if constexpr (Team::height == block_height) {
    return __syncthreads_or(flag) != 0;
  } else {
    const named_barrier barrier = detail::barrier_of<Team::height>(team.h, team.at);
    asm volatile(
        "{ .reg .pred p; setp.ne.u32 p, %0, 0; bar.red.or.pred p, %1, %2, p; "
        "selp.u32 %0, 1, 0, p; }"
        : "+r"(found)
        : "r"(barrier.number), "r"(barrier.threads)
        : "memory");
  }
#endif
  return found != 0;
}

}  // namespace ECHELON_DETAIL

/// Whether `flag` is true in any thread of the level.
template <detail::hierarchy_value H, detail::level_tag Level>
[[nodiscard]] __device__ __forceinline__ bool any(H h, Level, bool flag) {
  using level = detail::gathering<H, Level>;
  const auto team = level::team_of(h);
  const bool found = detail::any_in(team, flag);
  if constexpr (level::spans_blocks)
    return detail::from_blocks(team, team.rank() == 0, found, 0, detail::block_count(team),
                               maximum{});
  else
    return found;
}

/// Whether `flag` is true in every thread of the level.
template <detail::hierarchy_value H, detail::level_tag Level>
[[nodiscard]] __device__ __forceinline__ bool all(H h, Level level, bool flag) {
  return !echelon::any(h, level, !flag);
}

/// The flags of a level of at most a warp. Bit `i` is that of its thread of rank `i`.
template <detail::hierarchy_value H, detail::level_tag Level>
[[nodiscard]] __device__ __forceinline__ unsigned ballot(H h, Level, bool flag) {
  using level = detail::gathering<H, Level>;
  static_assert(level::height <= detail::warp_height && !level::spans_blocks,
                "echelon: a ballot has 32 bits, so its level is at most a warp");
  const auto team = level::team_of(h);
  const unsigned first_lane =
      (team.template as<detail::block_height>().rank() - team.rank()) % detail::threads_per_warp;
  return (__ballot_sync(team.mask(), flag) & team.mask()) >> first_lane;
}

}  // namespace echelon
