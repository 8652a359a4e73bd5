#pragma once

#include <echelon/collectives/broadcast.hpp>
#include <echelon/collectives/cluster.hpp>
#include <echelon/collectives/identity.hpp>
#include <echelon/collectives/in_warp.hpp>
#include <echelon/collectives/row.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// Puts what precedes a part of the level ahead of a result within that part.
template <bool Exclusive, class V, class Op>
__device__ __forceinline__ V after(V before, V own, bool starts_part, Op op) {
  return Exclusive && starts_part ? before : op(before, own);
}

template <class V, u32 Warps>
struct scan_scratch {
  row<V, Warps> totals;
  V up_to[Warps];
};

/// The first warp's work: each lane gets the totals up to `last`, combined.
template <class Team, class V, class Op>
__device__ __forceinline__ V scan_totals(const Team& team, const V* totals, u32 last, Op op) {
  // A few numbers take less time one after the other than five shuffles do.
  constexpr u32 few = Team::most_warps < 12 ? Team::most_warps : 12;
  if constexpr (sizeof(V) <= 4) {
    if (team.warps() <= few)
      return detail::fold<0, few - 2, 1>(totals, static_cast<int>(last + 1), op);
  }
  __syncwarp();  // else the assembler prepares each shuffle for a warp that has split
  return detail::scan_in_warp<false>(team.template as<warp_height>(), totals[last], op).inclusive;
}

/// A scan in each warp, and then over their totals.
template <bool Exclusive, class Team, class V, class Op>
__device__ __forceinline__ V scan_across_warps(const Team& team, V value, Op op) {
  auto& scratch = team.template scratch<scan_scratch<V, Team::most_warps>, true>();
  const u32 warp = team.warp();
  const u32 lane = team.lane();
  const scanned<V> own =
      detail::scan_in_warp<Exclusive>(team.template as<warp_height>(), value, op);
  if (lane == threads_per_warp - 1) scratch.totals.at[warp] = own.inclusive;

  V before = value;
  if (__builtin_expect(team.size() <= small_team, 1)) {
    team.sync();
    before = detail::fold<0, Team::few_warps - 2, 1>(scratch.totals.at, static_cast<int>(warp), op);
    team.sync();
  } else {
    const u32 last = team.warps() - 2;
    team.sync();
    if (warp == 0) {
      const V up_to = detail::scan_totals(team, scratch.totals.at, lane < last ? lane : last, op);
      if (lane < Team::most_warps) scratch.up_to[lane] = up_to;
    }
    team.sync();
    before = scratch.up_to[warp == 0 ? 0 : warp - 1];
  }
  value = Exclusive ? own.exclusive : own.inclusive;
  return warp == 0 ? value : detail::after<Exclusive>(before, value, lane == 0, op);
}

/// An exclusive result is of no use in the level's first thread.
template <class Level, bool Exclusive, class Team, class V, class Op>
__device__ __forceinline__ V scan_carried(const Team& team, V value, Op op) {
  V own = value;
  if constexpr (Team::height <= warp_height) {
    const scanned<V> both = detail::scan_in_warp<Exclusive>(team, value, op);
    own = Exclusive ? both.exclusive : both.inclusive;
  } else {
    own = detail::scan_across_warps<Exclusive>(team, value, op);
  }
  if constexpr (Level::spans_blocks) {
    const bool is_first = team.rank() == 0;
    const V up_to_here = Exclusive ? (is_first ? value : op(own, value)) : own;
    const u32 block = team.at.block_rank_in_cluster;
    const V before =
        detail::from_blocks(team, team.rank() == team.size() - 1, up_to_here, 0, block, op);
    if (block != 0) own = detail::after<Exclusive>(before, own, is_first, op);
  }
  return own;
}

}  // namespace ECHELON_DETAIL

/// What `scan` gives. Over a tile, `before` and `through` are `values`.
template <class Each, class Total = Each>
struct scan_result {
  /// The first value, combined with all that precede.
  Each before;
  /// That, combined with its own.
  Each through;
  /// The first value, combined with all. It is the same in every thread.
  Total total;
};

/// The values of the level's threads up to and including the caller, combined in order.
template <detail::hierarchy_value H, detail::level_tag Level, class T, class Op = plus>
[[nodiscard]] __device__ __forceinline__ T inclusive_scan(H h, Level, T value, Op op = {},
                                                          detail::source_line site = {}) {
  using level = detail::gathering<H, Level>;
  using W = detail::working<T, Op>;
  if constexpr (!cuda::std::is_same_v<W, T>) {
    return detail::cast_to<T>{}(
        echelon::inclusive_scan(h, Level{}, detail::cast_to<W>{}(value), op, site));
  } else {
    ECHELON_ROLL_CALL(h, Level{});
    return detail::recast<T>(detail::scan_carried<level, false>(
        level::team_of(h), detail::pack(value), detail::carry<T>(op)));
  }
}

/// `first`, combined with the values of the level's threads before the caller. Of two types of
/// number, the scan works in the one that holds the other. An `int`, such as 0, suits any value.
template <detail::hierarchy_value H, detail::level_tag Level, class T, class First = T,
          class Op = plus, class Result = detail::scan_type<T, First>>
[[nodiscard]] __device__ __forceinline__ Result exclusive_scan(H h, Level, T value, First first,
                                                               Op op = {},
                                                               detail::source_line site = {}) {
  using level = detail::gathering<H, Level>;
  using W = detail::working<Result, Op>;
  if constexpr (!cuda::std::is_same_v<W, Result>) {
    const detail::cast_to<W> wide;
    return detail::cast_to<Result>{}(echelon::exclusive_scan(
        h, Level{}, wide(value), wide(detail::first_value<Result>(first)), op, site));
  } else {
    ECHELON_ROLL_CALL(h, Level{});
    const auto combine = detail::carry<Result>(op);
    const auto before = detail::scan_carried<level, true>(
        level::team_of(h), detail::pack(static_cast<Result>(value)), combine);
    return detail::recast<Result>(
        detail::after<true>(detail::pack(detail::first_value<Result>(first)), before,
                            h.is_first(thread_level{}, Level{}), combine));
  }
}

/// The same from `{}`: the identity of a ready-made operation, and else a value-initialised `T`.
template <detail::hierarchy_value H, detail::level_tag Level, class T, class Op = plus>
[[nodiscard]] __device__ __forceinline__ T exclusive_scan(H h, Level level, T value,
                                                          detail::no_first = {}, Op op = {},
                                                          detail::source_line site = {}) {
  if constexpr (detail::has_identity<T, Op>)
    return echelon::exclusive_scan(h, level, value, detail::identity<T, Op>(), op, site);
  else
    return echelon::exclusive_scan(h, level, value, T{}, op, site);
}

/// An exclusive scan, an inclusive one and the total at once, each from `first` on. The types are
/// as for `exclusive_scan`.
template <detail::hierarchy_value H, detail::level_tag Level, class T, class First = T,
          class Op = plus, class Result = detail::scan_type<T, First>>
[[nodiscard]] __device__ __forceinline__ scan_result<Result> scan(H h, Level level, T value,
                                                                  First first, Op op = {},
                                                                  detail::source_line site = {}) {
  using W = detail::working<Result, Op>;
  ECHELON_ROLL_CALL(h, level);
  const detail::cast_to<W> wide;
  const detail::cast_to<Result> back;
  W own = wide(value);
  W before = echelon::exclusive_scan(h, level, own, wide(detail::first_value<Result>(first)), op);
  const auto through =
      detail::recast<W>(detail::carry<W>(op)(detail::pack(before), detail::pack(own)));
  const W total =
      echelon::broadcast(h, level, through, detail::gathering<H, Level>::threads(h) - 1);
  return {back(before), back(through), back(total)};
}

/// The same from `{}`, which is the identity of a ready-made operation.
template <detail::hierarchy_value H, detail::level_tag Level, class T, class Op = plus>
[[nodiscard]] __device__ __forceinline__ scan_result<T> scan(H h, Level level, T value,
                                                             detail::no_first = {}, Op op = {},
                                                             detail::source_line site = {}) {
  return echelon::scan(h, level, value, detail::identity<T, Op>(), op, site);
}

}  // namespace echelon
