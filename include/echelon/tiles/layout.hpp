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
  Rank rank;
  Rank threads;
  u32 lane;
  u32 lanes;
  /// Of the warp's lanes, the crew's first.
  u32 first_lane;
};

template <class Rank, int High, class Shape>
ECHELON_INLINE constexpr seat<Rank> seat_in(const Shape* h, const position& at) {
  constexpr int crew = crew_height<High>;
  seat<Rank> own{detail::rank_between<Rank, thread_height, High>(h, at),
                 detail::sharers<thread_height, High>(h, at), 0, 1, 0};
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
  /// The range's elements from the start of its crew's stretch on, up to a little past the stretch.
  int stretch_left;
  u32 lane;
  u32 lanes;

  /// How far `place` is from the first.
  [[nodiscard]] ECHELON_INLINE constexpr u32 distance(u32 place) const {
    return place / Width * lanes * Width + place % Width;
  }

  /// The range's elements from its first place on. It is not positive past the end.
  [[nodiscard]] ECHELON_INLINE constexpr int left() const {
    return stretch_left - static_cast<int>(lane * Width);
  }

  /// The same from the start of a run.
  [[nodiscard]] ECHELON_INLINE constexpr int left(u32 run) const {
    return left() - static_cast<int>(distance(run * Width));
  }

  [[nodiscard]] ECHELON_INLINE constexpr bool has(u32 place) const {
    return static_cast<int>(distance(place)) < left();
  }

  /// `has` for 32 places from `place` on, as bits. One instruction makes predicates of several.
  [[nodiscard]] ECHELON_INLINE constexpr u32 bits_from(u32 place) const {
    const u32 ahead = left() > 0 ? static_cast<u32>(left()) : 0;
    const u32 rest = Runs == 1 ? ahead : ahead % (lanes * Width);
    const u32 valid = (ahead - rest) / lanes + (rest < Width ? rest : Width);
    const u32 count = valid > place ? valid - place : 0;
    return count < 32 ? (u32{1} << count) - 1 : ~u32{0};
  }

  /// Whether the range ends inside a run of the crew. If not, each run is all in it or all out.
  [[nodiscard]] ECHELON_INLINE constexpr bool is_ragged() const {
    const auto left = static_cast<u32>(stretch_left);
    return left % Width != 0 && left < lanes * places;
  }
};

/// The part of the tile that begins at `start`, where the range has `left` more elements.
template <u32 Width, u32 Runs, class Offset>
ECHELON_INLINE constexpr part<Width, Runs, Offset> part_of(const seat<Offset>& own, Offset start,
                                                           Offset left) {
  const Offset before = (own.rank - own.lane) * (Width * Runs);
  int stretch_left = 0;
  if constexpr (sizeof(Offset) == sizeof(int)) {
    stretch_left = static_cast<int>(left - before);
  } else {
    constexpr long long plenty = 1 << 30;
    const auto all = static_cast<long long>(left - before);
    stretch_left = static_cast<int>(all < 0 ? 0 : all < plenty ? all : plenty);
  }
  return {start + before + own.lane * Width, stretch_left, own.lane, own.lanes};
}

/// A length, of which a negative one is 0.
template <class Offset, class N>
ECHELON_INLINE constexpr Offset length_of(N n) {
  return detail::is_negative(n) ? 0 : static_cast<Offset>(n);
}

}  // namespace echelon::ECHELON_DETAIL
