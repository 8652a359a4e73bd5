#pragma once

#include <echelon/collectives/cluster.hpp>
#include <echelon/collectives/in_warp.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

template <class V>
struct broadcast_scratch {
  V value;
};

}  // namespace ECHELON_DETAIL

/// The `value` of the level's thread of that `rank`. All give the same rank, and a debug build
/// asserts that the level has it.
template <detail::hierarchy_value H, detail::level_tag Level, class T, detail::integer Rank = int>
[[nodiscard]] __device__ __forceinline__ cuda::std::decay_t<T> broadcast(
    H h, Level, const T& value, Rank rank = 0, detail::source_line site = {}) {
  static_assert(!cuda::std::is_array_v<T>,
                "echelon: a function cannot return an array; broadcast a cuda::std::array");
  using V = cuda::std::decay_t<T>;
  using namespace detail;
  using level = gathering<H, Level>;
  ECHELON_ROLL_CALL(h, Level{});
  const auto team = level::team_of(h);
  const auto source = static_cast<u32>(rank);
  const carried<V> packed = detail::pack(V(value));
  ECHELON_DEVICE_ASSERT(static_cast<u64>(+rank) < level::threads(h),
                        "echelon: the level has no thread of the rank to broadcast from");
  if constexpr (level::spans_blocks) {
    return detail::recast<V>(detail::from_blocks(team, team.rank() == source % team.size(), packed,
                                                 source / team.size(), 1,
                                                 [](carried<V> only, carried<V>) { return only; }));
  } else if constexpr (level::height <= warp_height) {
    return detail::recast<V>(detail::from_lane(team, packed, source));
  } else {
    auto& scratch = team.template scratch<broadcast_scratch<carried<V>>>();
    team.sync();
    if (team.rank() == source) scratch.value = packed;
    team.sync();
    return detail::recast<V>(scratch.value);
  }
}

}  // namespace echelon
