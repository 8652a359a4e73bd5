#pragma once

// The algorithms for a team within a warp. A block's last one may lack lanes. The hardware takes
// those for ended, so a mask may name them, but what is shuffled from them must go unused.

#include <echelon/collectives/carried.hpp>
#include <echelon/collectives/team.hpp>

namespace echelon::ECHELON_DETAIL {

enum class shuffle : unsigned char { from_lane, down, up };

template <shuffle How, u32 Lanes, class V>
__device__ __forceinline__ V shuffled(V value, u32 mask, u32 operand) {
  if constexpr (!cuda::std::is_arithmetic_v<V>) {
    auto parts = detail::recast<words_of<V>>(value);
#pragma unroll
    for (u32& word : parts.at) word = detail::shuffled<How, Lanes>(word, mask, operand);
    return detail::recast<V>(parts);
  } else if constexpr (How == shuffle::down) {
    return __shfl_down_sync(mask, value, operand, int{Lanes});
  } else if constexpr (How == shuffle::up) {
    return __shfl_up_sync(mask, value, operand, int{Lanes});
  } else {
    return __shfl_sync(mask, value, static_cast<int>(operand), int{Lanes});
  }
}

template <class Team, class V>
__device__ __forceinline__ V from_lane(const Team& team, V value, u32 lane) {
  if constexpr (Team::most == 1)
    return value;
  else
    return detail::shuffled<shuffle::from_lane, Team::most>(value, team.mask(), lane);
}

/// Whether one instruction reduces a warp, whole or not.
template <class V, class Op>
inline constexpr bool has_instruction =
    ECHELON_SM_80 && commutes<Op> && (cuda::std::is_same_v<V, int> || cuda::std::is_same_v<V, u32>);

template <class V, class Op>
__device__ __forceinline__ V reduce_by_instruction(V value, Op) {
#define ECHELON_REDUX(form) asm volatile("redux.sync." form " %0, %0, 0xffffffff;" : "+r"(value))
  constexpr bool is_signed = cuda::std::is_signed_v<V>;
  // NOLINTBEGIN(bugprone-branch-clone): it does not read the instructions
  if constexpr (cuda::std::is_same_v<Op, number_sum>)
    ECHELON_REDUX("add.u32");
  else if constexpr (cuda::std::is_same_v<Op, minimum> && is_signed)
    ECHELON_REDUX("min.s32");
  else if constexpr (cuda::std::is_same_v<Op, minimum>)
    ECHELON_REDUX("min.u32");
  else if constexpr (is_signed)
    ECHELON_REDUX("max.s32");
  else
    ECHELON_REDUX("max.u32");
  // NOLINTEND(bugprone-branch-clone)
#undef ECHELON_REDUX
  return value;
}

/// The steps of a reduce from runs of `From` lanes to runs of `To`, each into its first lane. The
/// lanes of `mask` take part, in groups of `Lanes`. A value stands for `Threads` threads, and there
/// are `threads` from the caller's value on.
template <u32 From, u32 To, u32 Threads, u32 Lanes = threads_per_warp, class V, class Op>
__device__ __forceinline__ V reduce_downwards(V value, int threads, Op op, u32 mask = ~0U) {
#pragma unroll
  for (u32 distance = From; distance < To; distance *= 2) {
    const V next = detail::shuffled<shuffle::down, Lanes>(value, mask, distance);
    if (static_cast<int>(distance * Threads) < threads) value = op(value, next);
  }
  return value;
}

/// Neighbours, then pairs, and so on swap their results, so no broadcast has to follow.
template <class Team, class V, class Op>
__device__ __forceinline__ V reduce_crosswise(const Team& team, V value, Op op) {
#pragma unroll
  for (int distance = 1; distance < int{Team::most}; distance *= 2)
    value = op(value, __shfl_xor_sync(team.mask(), value, distance));
  // Which of two NaNs comes back depends on their order, in this type alone.
  if constexpr (cuda::std::is_same_v<V, double>)
    return detail::is_nan(value) ? __longlong_as_double(largest<long long>) : value;
  else
    return value;
}

template <class Team, class V, class Op>
__device__ __forceinline__ V reduce_in_warp(const Team& team, V value, Op op) {
  if constexpr (Team::most == 1) {
    return value;
  } else if constexpr (has_instruction<V, Op> && Team::height == warp_height) {
    return detail::reduce_by_instruction(value, op);
  } else {
    if constexpr (commutes<Op>) {
      // A question about the block, since a branch that may split a warp would slow each shuffle.
      if (Team::is_fixed ||
          __builtin_expect(team.template as<block_height>().size() % Team::most == 0, 1))
        return detail::reduce_crosswise(team, value, op);
    }
    value = detail::reduce_downwards<1, Team::most, 1, Team::most>(
        value, static_cast<int>(team.size() - team.rank()), op, team.mask());
    return detail::from_lane(team, value, 0);
  }
}

template <class V>
struct scanned {
  V inclusive;
  V exclusive;  // of no use in the first thread
};

/// One step of a scan of sums. The shuffle tells which lanes add, and gives the others their own
/// value.
template <u32 Lanes, class V>
__device__ __forceinline__ V add_from_below(V value, u32 mask, u32 distance) {
  V sum;
#define ECHELON_ADD(type, kind)                                                    \
  asm volatile(                                                                    \
      "{ .reg .pred has; .reg .b32 own; mov.b32 own, %1;"                          \
      "shfl.sync.up.b32 %0|has, own, %2, %3, %4; @has add." type " %0, %0, own; }" \
      : "=" kind(sum)                                                              \
      : kind(value), "r"(distance), "n"((threads_per_warp - Lanes) << 8), "r"(mask))
  // NOLINTNEXTLINE(bugprone-branch-clone): it does not read the instructions
  if constexpr (cuda::std::is_integral_v<V>)
    ECHELON_ADD("u32", "r");
  else
    ECHELON_ADD("f32", "f");
#undef ECHELON_ADD
  return sum;
}

/// A lane reads only those before it, so missing ones do not matter.
template <bool Exclusive, class Team, class V, class Op>
__device__ __forceinline__ scanned<V> scan_in_warp(const Team& team, V value, Op op) {
#pragma unroll
  for (u32 distance = 1; distance < Team::most; distance *= 2) {
    if constexpr (cuda::std::is_same_v<Op, number_sum> && sizeof(V) == 4) {
      value = detail::add_from_below<Team::most>(value, team.mask(), distance);
    } else {
      const V before = detail::shuffled<shuffle::up, Team::most>(value, team.mask(), distance);
      if (team.rank() >= distance) value = op(before, value);
    }
  }
  if constexpr (Exclusive && Team::most > 1)
    return {value, detail::shuffled<shuffle::up, Team::most>(value, team.mask(), 1)};
  else
    return {value, value};
}

}  // namespace echelon::ECHELON_DETAIL
