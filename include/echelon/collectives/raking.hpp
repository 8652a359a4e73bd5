#pragma once

// A reduce for any team of several warps.
//
// Shuffles are slow when all warps make them, so the threads write their values to rows in shared
// memory, and a warp or two rake those up, a row to a lane. A few lanes first combine their values
// into one cell, since a run-time block needs room for 1024 threads.

#include <echelon/collectives/in_warp.hpp>
#include <echelon/collectives/row.hpp>

namespace echelon::ECHELON_DETAIL {

/// The lanes for each cell, so that a block's cells take at most 8 KiB if they can.
ECHELON_HOST_DEVICE constexpr u32 lanes_per_cell(size_t bytes_of_block) {
  u32 lanes = 2;
  while (lanes < threads_per_warp && bytes_of_block / lanes > 8192) lanes *= 2;
  return lanes;
}

template <class Team, class V>
struct rake_scratch {
  /// Each word of a larger value would be a shuffle. So if there is room, all go into 32 rows.
  static constexpr bool is_whole = Team::is_fixed && Team::height == block_height &&
                                   sizeof(V) > 4 && Team::most * sizeof(V) <= 16384;
  static constexpr u32 cell_threads =
      is_whole ? 1 : lanes_per_cell(Team::block::most_threads * sizeof(V));
  static constexpr u32 row_threads = is_whole ? detail::groups_for<threads_per_warp>(Team::most)
                                     : cell_threads < 16 ? 16
                                                         : cell_threads;
  static constexpr u32 cells = row_threads / cell_threads;
  static constexpr u32 most_rows = detail::groups_for<row_threads>(Team::most);
  static constexpr u32 most_rakes = detail::groups_for<threads_per_warp>(most_rows);

  /// An odd number of vectors long, so that the lanes read from different banks.
  union padded_row {
    row<V, cells> values;
    char bytes[(sizeof(row<V, cells>) / 16 | 1) * 16];
  };

  padded_row rows[most_rows];
  row<V, most_rakes> raked;
};

/// A lane counts the threads from its own value on, to know which other values exist. Where the
/// type says that all do, a constant lets the compiler drop those tests.
template <bool AllExist>
__device__ __forceinline__ int threads_from(u32 first, u32 size) {
  return AllExist ? int{max_block_threads} : static_cast<int>(size - first);
}

/// Without `ToAll`, only the first thread needs the result, and a barrier follows.
template <bool ToAll, class Team, class V, class Op>
__device__ __forceinline__ V reduce_by_raking(const Team& team, V value, Op op) {
  using layout = rake_scratch<Team, V>;
  constexpr u32 cell_threads = layout::cell_threads;
  constexpr u32 row_threads = layout::row_threads;
  constexpr u32 rake_threads = row_threads * threads_per_warp;
  constexpr u32 rows = layout::most_rows;
  constexpr bool whole_rows = Team::is_fixed && Team::most % row_threads == 0;
  constexpr bool is_shared = ToAll || layout::most_rakes > 1;
  layout& scratch = team.template scratch<layout, true>();
  const u32 rank = team.rank();
  const u32 size = team.size();

  value = detail::reduce_downwards<1, cell_threads, 1>(
      value, threads_from < Team::is_fixed && Team::has_whole_warps > (rank, size), op);
  if (rank % cell_threads == 0)
    scratch.rows[rank / row_threads].values.at[rank % row_threads / cell_threads] = value;
  const V* const cells = scratch.rows[rows % threads_per_warp == 0 ? rank : rank % rows].values.at;
  team.sync();

  if (team.warp() * rake_threads < size) {
    __syncwarp();  // else the assembler prepares each shuffle for a warp that has split
    const u32 start = rank * row_threads;
    value = detail::fold<0, layout::cells - 1, cell_threads>(
        cells, threads_from<whole_rows>(start, size), op);
    constexpr bool whole_steps = whole_rows && (rows & (rows - 1)) == 0;
    const int left = threads_from<whole_steps>(start, size);
    // Each step costs more than the branch that spares a small team the last ones.
    constexpr u32 lanes = rows < threads_per_warp ? rows : threads_per_warp;
    constexpr u32 few =
        Team::is_fixed || lanes < small_team / row_threads ? lanes : small_team / row_threads;
    value = detail::reduce_downwards<1, few, row_threads>(value, left, op);
    if (size > small_team)
      value = detail::reduce_downwards<few, lanes, row_threads>(value, left, op);
    if (is_shared && team.lane() == 0) scratch.raked.at[team.warp()] = value;
  }
  if constexpr (!is_shared) return value;
  team.sync();
  return detail::fold<0, layout::most_rakes - 1, rake_threads>(scratch.raked.at,
                                                               static_cast<int>(size), op);
}

}  // namespace echelon::ECHELON_DETAIL
