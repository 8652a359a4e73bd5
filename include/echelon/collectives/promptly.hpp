#pragma once

// A reduce of numbers with the least delay, for threads that do little else between a load and a
// store. `reduce` is the faster where many blocks do nothing but reduce.

#include <echelon/collectives/reduce.hpp>

namespace echelon::ECHELON_DETAIL {

/// Each warp reduces its own values, and then all the warps' totals. The second barrier passes
/// while it waits for those.
template <class Team, class V, class Op>
__device__ __forceinline__ V reduce_in_each_warp(const Team& team, V value, Op op) {
  constexpr u32 warps = Team::most_warps;
  const auto warp = team.template as<warp_height>();
  auto& totals = team.template scratch<row<V, warps>>();
  value = detail::reduce_in_warp(warp, value, op);
  if (team.lane() == 0) totals.at[team.warp()] = value;
  team.sync();
  if constexpr (warps * sizeof(V) <= 64) {
    value = detail::fold<0, warps - 1, 1>(totals.at, int{warps}, op);
    team.sync();
    return value;
  } else {
    // A total that comes twice changes a sum, but no minimum or maximum.
    if constexpr (cuda::std::is_same_v<Op, number_sum>) value = 0;
    if (team.lane() < warps) value = totals.at[team.lane()];
    team.sync();
    return detail::reduce_in_warp(warp, value, op);
  }
}

template <class H, class Level, class T, class Op>
__device__ __forceinline__ T reduce_promptly(const H& h, Level, T value, Op op) {
  using level = gathering<H, Level>;
  using form = reduced_as<T, Op, true>;
  using V = typename form::type;
  using team_type = decltype(level::team_of(h));
  if constexpr (level::height > warp_height && team_type::is_fixed && team_type::has_whole_warps &&
                is_number<V>) {
    const auto team = level::team_of(h);
    const auto combine = detail::carry<V>(op);
    const V own = detail::reduce_in_each_warp(team, form::of(value), combine);
    return form::back(detail::over_blocks<level>(team, own, combine));
  } else {
    return echelon::reduce(h, Level{}, value, op);
  }
}

}  // namespace echelon::ECHELON_DETAIL
