#pragma once

// How the blocks of a cluster exchange one value each, through distributed shared memory.

#include <echelon/collectives/roll_call.hpp>

namespace echelon::ECHELON_DETAIL {

/// A cluster's barrier that orders only writes to a block's own shared memory. The usual one waits
/// for all writes to reach the whole GPU, which makes a reduce half as long again.
template <class Team>
__device__ __forceinline__ void sync_shared_memory([[maybe_unused]] const Team& team) {
#if ECHELON_SM_90 && ECHELON_PTX_8_6
  asm volatile(
      "fence.release.sync_restrict::shared::cta.cluster; barrier.cluster.arrive.relaxed; "
      "barrier.cluster.wait;"
      :
      :
      : "memory");
#else
  detail::meet<cluster_height>(team.h);
#endif
}

template <class V>
struct cluster_scratch {
  V offered;
  alignas(16) alignas(V) V result;  // else a wide read of it could take in the end of the other
};

/// The thread of each block that `offers` gives its `value`. All threads get those of `count`
/// blocks from `first` on, combined. With none, they get the first block's.
///
/// A block is read only between the two barriers, when it has surely started and cannot have ended.
template <class Team, class V, class Op>
__device__ __forceinline__ V from_blocks(const Team& team, bool offers, V value, u32 first,
                                         u32 count, Op op) {
  auto& scratch = team.template scratch<cluster_scratch<V>, true>();
  if (offers) scratch.offered = value;
  detail::sync_shared_memory(team);
  if (team.rank() == 0) {
    value = *detail::in_cluster_block(&scratch.offered, first);
    for (u32 next = 1; next < count; ++next) {
      const V other = *detail::in_cluster_block(&scratch.offered, first + next);
      value = op(value, other);
    }
    scratch.result = value;
  }
  detail::sync_shared_memory(team);
  return scratch.result;
}

/// A level's result, from the `value` that the first thread of each of its blocks has.
template <class Level, class Team, class V, class Op>
__device__ __forceinline__ V over_blocks([[maybe_unused]] const Team& team, V value,
                                         [[maybe_unused]] Op op) {
  if constexpr (Level::spans_blocks)
    return detail::from_blocks(team, team.rank() == 0, value, 0,
                               detail::count_between<u32, block_height, cluster_height>(team.h),
                               op);
  else
    return value;
}

}  // namespace echelon::ECHELON_DETAIL
