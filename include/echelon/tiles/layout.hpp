#pragma once

// Which elements of a range each thread of a level holds, as functions of plain values.
//
// A *crew* is the level's threads that share a warp. The crews hold consecutive stretches of the
// range. Within a stretch, the first runs of the lanes lie side by side, then their second runs,
// and so on. So each access of a warp is to one span of memory, and the distance between a thread's
// runs is a constant in any block of whole warps.

#include <echelon/hierarchy/stride.hpp>

namespace echelon::ECHELON_DETAIL {

/// The height of the crews of a level. A user's level within a block has no consecutive lanes.
template <int High>
inline constexpr int crew_height = High >= block_height || threads_at<High> > threads_per_warp
                                       ? warp_height
                                       : (is_sub_group<High> ? High : thread_height);

/// Where a thread stands in its level.
template <class Rank>
struct seat {
  Rank threads;
  /// Its rank is the sum of these, of which the first counts whole blocks.
  Rank outer;
  u32 inner;
  u32 lane;
  u32 lanes;
  /// Of the warp's lanes, the crew's first.
  u32 first_lane;
};

template <class Rank, int High, class Shape>
ECHELON_INLINE constexpr seat<Rank> seat_in(const Shape* h, const position& at) {
  constexpr int crew = crew_height<High>;
  constexpr int within = High < block_height ? High : block_height;
  seat<Rank> own{detail::sharers<thread_height, High>(h, at),
                 0,
                 detail::rank_between<u32, thread_height, within>(h, at),
                 0,
                 1,
                 0};
  if constexpr (High > block_height) {
    own.outer = detail::rank_between<Rank, block_height, High>(h, at) *
                detail::count_between<u32, thread_height, block_height>(h);
  }
  if constexpr (crew != thread_height) {
    const u32 in_block = detail::rank_between<u32, thread_height, block_height>(h, at);
    own.lane = in_block % threads_at<crew>;
    own.lanes = detail::threads_in_group<crew>(h, at);
    own.first_lane = in_block % threads_per_warp - own.lane;
  }
  return own;
}

/// A thread's part of one tile. Its places are numbered run after run, in the order of the range.
template <u32 Width, u32 Runs, class Offset>
struct part {
  static constexpr u32 width = Width;
  static constexpr u32 runs = Runs;
  static constexpr u32 places = Width * Runs;

  /// Where its first place is in the range.
  Offset first;
  /// The range's elements from there on, or the nearest `int`. It is not positive past the end.
  int left;
  u32 lane;
  u32 lanes;

  /// How far `place` is from the first.
  [[nodiscard]] ECHELON_INLINE constexpr u32 distance(u32 place) const {
    return place / Width * lanes * Width + place % Width;
  }

  /// `left` from the start of a run on.
  [[nodiscard]] ECHELON_INLINE constexpr int left_of(u32 run) const {
    return (left > 0 ? left : 0) - static_cast<int>(distance(run * Width));
  }

  [[nodiscard]] ECHELON_INLINE constexpr bool has(u32 place) const {
    return static_cast<int>(distance(place)) < left;
  }

  /// `has` for 32 places from `place` on, as bits. One instruction makes predicates of several.
  [[nodiscard]] ECHELON_INLINE constexpr u32 bits_from(u32 place) const {
    const auto ahead = static_cast<u32>(left_of(0));
    const u32 rest = Runs == 1 ? ahead : ahead % (lanes * Width);
    const u32 valid = (ahead - rest) / lanes + (rest < Width ? rest : Width);
    const u32 count = valid > place ? valid - place : 0;
    return count < 32 ? (u32{1} << count) - 1 : ~u32{0};
  }

  /// The elements in its crew's stretch. A stretch past the end may count as full.
  [[nodiscard]] ECHELON_INLINE constexpr u32 in_stretch() const {
    const u32 from_start = static_cast<u32>(left) + lane * Width;
    return from_start < lanes * places ? from_start : lanes * places;
  }

  /// Those in a run of the crew that the range ends in. With none, each run is all in or all out.
  [[nodiscard]] ECHELON_INLINE constexpr u32 ragged() const { return in_stretch() % Width; }
};

/// The `int` that is nearest to a signed difference.
ECHELON_INLINE int nearest_int(u64 difference) {
#ifdef __CUDA_ARCH__
  int nearest = 0;
  asm("cvt.sat.s32.s64 %0, %1;" : "=r"(nearest) : "l"(difference));
  return nearest;
#else
  constexpr long long most = largest<int>;
  const auto wide = static_cast<long long>(difference);
  return static_cast<int>(wide > most ? most : wide < ~most ? ~most : wide);
#endif
}

/// Where a thread's first place is in its tile.
template <u32 Width, u32 Runs, class Offset>
ECHELON_INLINE constexpr Offset first_place(const seat<Offset>& own) {
  const u32 in_block = own.inner * Width + (own.inner - own.lane) * (Width * (Runs - 1));
  return own.outer * (Width * Runs) + in_block;
}

/// The part that begins at `first`, in a range of `length` elements. With offsets of 32 bits, those
/// are less than 2^31 apart.
template <u32 Width, u32 Runs, class Offset>
ECHELON_INLINE part<Width, Runs, Offset> part_of(const seat<Offset>& own, Offset first,
                                                 Offset length) {
  if constexpr (sizeof(Offset) == sizeof(int))
    return {first, static_cast<int>(length - first), own.lane, own.lanes};
  else
    return {first, detail::nearest_int(length - first), own.lane, own.lanes};
}

/// A length, of which a negative one is 0.
template <class Offset, class N>
ECHELON_INLINE constexpr Offset length_of(N n) {
  return detail::is_negative(n) ? 0 : static_cast<Offset>(n);
}

}  // namespace echelon::ECHELON_DETAIL
