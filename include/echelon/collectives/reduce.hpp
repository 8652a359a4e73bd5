#pragma once

#include <cub/block/block_reduce.cuh>
#include <echelon/collectives/cluster.hpp>
#include <echelon/collectives/raking.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

template <class V, u32 Warps>
struct warp_totals {
  V of[Warps];
};

/// Where one instruction reduces a warp, each warp can afford to reduce all warps' totals.
template <class Team, class V, class Op>
__device__ __forceinline__ V reduce_twice(const Team& team, V value, Op op) {
  auto& totals = team.template scratch<warp_totals<V, Team::most_warps>>();
  value = detail::reduce_by_instruction(value, op);
  if (team.lane() == 0) totals.of[team.warp()] = value;
  team.sync();
  if (team.lane() < team.warps())
    value = totals.of[team.lane()];
  else if (cuda::std::is_same_v<Op, number_sum>)
    value = 0;
  team.sync();
  return detail::reduce_by_instruction(value, op);
}

/// Only the block's first thread gets the result. Raking is faster, but needs room for each value.
template <class Team, class V, class Op>
__device__ __forceinline__ V reduce_by_cub(const Team& team, V value, Op op) {
  using dims = typename Team::extents;
  using algorithm =
      cub::BlockReduce<V, int{dims::x},
                       Team::most * sizeof(V) <= 16384 ? cub::BLOCK_REDUCE_RAKING
                                                       : cub::BLOCK_REDUCE_WARP_REDUCTIONS,
                       int{dims::y}, int{dims::z}>;
  return algorithm(team.template scratch<typename algorithm::TempStorage>()).Reduce(value, op);
}

template <class V>
struct reduce_result {
  V value;
};

/// Without `ToAll`, only the first thread needs the result, and a barrier follows.
template <bool ToAll, class Team, class V, class Op>
__device__ __forceinline__ V reduce_in_team(const Team& team, V value, Op op) {
  if constexpr (Team::height <= warp_height) {
    return detail::reduce_in_warp(team, value, op);
  } else if constexpr (has_instruction<V, Op> &&
                       (Team::has_whole_warps || !Team::is_static_block) && false) {
    return detail::reduce_twice(team, value, op);
  } else if constexpr (Team::is_static_block) {
    value = detail::reduce_by_cub(team, value, op);
    if constexpr (!ToAll) return value;
    // The next call writes this only after a barrier of its own.
    auto& result = team.template scratch<reduce_result<V>>();
    if (team.rank() == 0) result.value = value;
    team.sync();
    return result.value;
  } else {
    return detail::reduce_by_raking(team, value, op);
  }
}

}  // namespace ECHELON_DETAIL

/// The values of all threads of the level, combined in the order of their ranks. `op` is
/// associative, and need not commute.
template <detail::hierarchy_value H, detail::level_tag Level, class T, class Op = plus>
[[nodiscard]] __device__ __forceinline__ T reduce(H h, Level, T value, Op op = {}) {
  using level = detail::gathering<H, Level>;
  const auto team = level::team_of(h);
  const auto combine = detail::carry<T>(op);
  auto result = detail::reduce_in_team<!level::spans_blocks>(team, detail::pack(value), combine);
  if constexpr (level::spans_blocks)
    result =
        detail::from_blocks(team, team.rank() == 0, result, 0, detail::block_count(team), combine);
  return detail::unpack<T>(result);
}

}  // namespace echelon
