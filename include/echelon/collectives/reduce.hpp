#pragma once

#include <echelon/collectives/cluster.hpp>
#include <echelon/collectives/keys.hpp>
#include <echelon/collectives/raking.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

struct running_sum {
  u32 value;
};

/// A sum of integers is what an atomic counter gains, whatever it starts at. Nothing then resets
/// it, or depends on the block's size. The assembler makes one atomic of each warp's, since the
/// address is the same for all.
template <class Team, class V>
__device__ __forceinline__ V sum_atomically(const Team& team, V value) {
  u32& sum = team.template scratch<running_sum, true>().value;
  const u32 before = sum;
  team.sync();
  atomicAdd(&sum, static_cast<u32>(value));
  team.sync();
  return static_cast<V>(sum - before);
}

template <class V, u32 Warps>
struct warp_totals {
  row<V, Warps> of;
  V result;
};

/// For values of which one instruction reduces a warp.
template <bool ToAll, class Team, class V, class Op>
__device__ __forceinline__ V reduce_twice(const Team& team, V value, Op op) {
  auto& totals = team.template scratch<warp_totals<V, Team::most_warps>, true>();
  value = detail::reduce_by_instruction(value, op);
  if (team.lane() == 0) totals.of.at[team.warp()] = value;
  if (__builtin_expect(team.size() <= small_team, 1)) {
    team.sync();
    value = detail::fold<0, Team::few_warps - 1, threads_per_warp>(
        totals.of.at, static_cast<int>(team.size()), op);
    if constexpr (ToAll) team.sync();
    return value;
  }
  team.sync();
  if (team.rank() < threads_per_warp) {
    // A total that comes twice changes a sum, but no minimum or maximum.
    if constexpr (cuda::std::is_same_v<Op, number_sum>) value = 0;
    if (team.lane() < team.warps()) value = totals.of.at[team.lane()];
    value = detail::reduce_by_instruction(value, op);
    if (ToAll && team.rank() == 0) totals.result = value;
  }
  if constexpr (!ToAll) return value;
  team.sync();
  return totals.result;
}

/// Without `ToAll`, only the first thread needs the result, and a barrier follows.
template <bool ToAll, class Team, class V, class Op>
__device__ __forceinline__ V reduce_in_team(const Team& team, V value, Op op) {
  if constexpr (Team::height <= warp_height) {
    return detail::reduce_in_warp(team, value, op);
  } else if constexpr (has_instruction<V, Op> && cuda::std::is_same_v<Op, number_sum> && ToAll &&
                       Team::height == block_height) {
    return detail::sum_atomically(team, value);
  } else if constexpr (has_instruction<V, Op>) {
    return detail::reduce_twice<ToAll>(team, value, op);
  } else {
    // In words it takes fewer registers.
    using raked = cuda::std::conditional_t<is_number<V>, V, words_of<V>>;
    return detail::recast<V>(
        detail::reduce_by_raking<ToAll>(team, detail::recast<raked>(value), op));
  }
}

}  // namespace ECHELON_DETAIL

/// The values of all threads of the level, combined in the order of their ranks. `op` is
/// associative, and need not commute.
template <detail::hierarchy_value H, detail::level_tag Level, class T, class Op = plus>
[[nodiscard]] __device__ __forceinline__ T reduce(H h, Level, T value, Op op = {},
                                                  detail::source_line site = {}) {
  using level = detail::gathering<H, Level>;
  using form = detail::reduced_as<T, Op, (level::height >= detail::warp_height)>;
  if constexpr (!cuda::std::is_same_v<typename form::type, T>) {
    return form::back(echelon::reduce(h, Level{}, form::of(value), op, site));
  } else {
    ECHELON_ROLL_CALL(h, Level{});
    const auto team = level::team_of(h);
    const auto combine = detail::carry<T>(op);
    const auto own =
        detail::reduce_in_team<!level::spans_blocks>(team, detail::pack(value), combine);
    return detail::recast<T>(detail::over_blocks<level>(team, own, combine));
  }
}

}  // namespace echelon
