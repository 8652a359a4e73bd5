#pragma once

#include <echelon/collectives/cluster.hpp>
#include <echelon/tiles/operations.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

template <class Team>
__device__ __forceinline__ bool any_in([[maybe_unused]] const Team& team, bool flag) {
#ifdef __CUDA_ARCH__
  if constexpr (Team::height == block_height)
    flag = __syncthreads_or(flag) != 0;
  else if constexpr (Team::height > warp_height)
    flag = detail::meet_in_group<Team::height, true>(team.h, team.at, flag);
  else if constexpr (Team::height != thread_height)
    flag = __any_sync(team.mask(), flag) != 0;
#endif
  return flag;
}

}  // namespace ECHELON_DETAIL

/// Whether `flag` is true in any thread of the level.
template <detail::hierarchy_value H, detail::level_tag Level>
[[nodiscard]] __device__ __forceinline__ bool any(H h, Level, bool flag,
                                                  detail::source_line site = {}) {
  ECHELON_ROLL_CALL(h, Level{});
  using level = detail::gathering<H, Level>;
  const auto team = level::team_of(h);
  return detail::over_blocks<level>(team, detail::any_in(team, flag), maximum{});
}

/// Whether `flag` is true in every thread of the level.
template <detail::hierarchy_value H, detail::level_tag Level>
[[nodiscard]] __device__ __forceinline__ bool all(H h, Level level, bool flag,
                                                  detail::source_line site = {}) {
  ECHELON_ROLL_CALL(h, level);
  return !echelon::any(h, level, !flag);
}

/// The flags of a level of at most a warp. Bit `i` is that of its thread of rank `i`.
template <detail::hierarchy_value H, detail::level_tag Level>
[[nodiscard]] __device__ __forceinline__ unsigned ballot(H h, Level, bool flag,
                                                         detail::source_line site = {}) {
  ECHELON_ROLL_CALL(h, Level{});
  using level = detail::gathering<H, Level>;
  static_assert(level::height <= detail::warp_height && !level::spans_blocks,
                "echelon: a ballot has 32 bits, so its level is at most a warp");
  const auto team = level::team_of(h);
  return (__ballot_sync(team.mask(), flag) & team.mask()) >>
         (__ffs(static_cast<int>(team.mask())) - 1);
}

}  // namespace echelon
