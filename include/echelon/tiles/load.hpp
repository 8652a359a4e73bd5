#pragma once

// How a thread reads its part. It needs no other thread.

#include <echelon/tiles/runs.hpp>

namespace echelon::ECHELON_DETAIL {

/// Each valid element by itself. The cache joins the lanes' reads.
template <class T, class Part>
ECHELON_DEVICE_INLINE void read_elements(loaded<T, Part>& got, const Part& part, const T* own) {
  using run = run_of<T, Part::width>;
  got = {};
  ECHELON_UNROLL
  for (u32 j = 0; j < Part::places; ++j) {
    words_of<T> one{};
    if (part.has(j)) one = detail::read_units<sizeof(T), run::least>(own + part.distance(j));
    run::set(got.runs[j / Part::width], j % Part::width, one);
  }
}

/// Of the bytes `[First, Last)` of a word, those that are also in `[from, to)`, `Piece` at a time.
template <u32 Piece, int First, int Last>
ECHELON_DEVICE_INLINE u32 part_of_word(const unsigned char* word, int from, int to) {
  u32 got = 0;
  ECHELON_UNROLL
  for (int at = First; at < Last; at += int{Piece}) {
    u32 piece = 0;
    if (from <= at && at < to) piece = detail::read_units<Piece, Piece>(word + at).at[0];
    got |= piece << 8 * at;
  }
  return got;
}

/// For small elements at any address: reads the aligned words around each run, and shifts them. The
/// range's first and last word may be only partly in it, and are read in pieces.
template <class T, class Part>
ECHELON_DEVICE_INLINE void read_shifted(loaded<T, Part>& got, const Part& part, const T* own) {
  using run = run_of<T, Part::width>;
  constexpr int piece = run::least;
  const u32 offset = detail::offset_in<4, run::least>(own);
  const auto* const base = reinterpret_cast<const unsigned char*>(own) - offset;
  // These count bytes from `base`. The end is cut to just past what the thread may need.
  const auto start_of = [&](u32 r, u32 word) ECHELON_STEP {
    return static_cast<int>(part.distance(r * Part::width) * sizeof(T) + 4 * word);
  };
  const int most = static_cast<int>(part.distance(Part::places - 1)) + 5;
  const int left = part.left_of(0) < most ? part.left_of(0) : most;
  const int begin = part.first == 0 ? static_cast<int>(offset) : 0;
  const int end = left == 0 ? 0 : static_cast<int>(offset) + left * int{sizeof(T)};
  const int last_word = end & ~3;

  words<run::size + 1> around[Part::runs]{};
  ECHELON_UNROLL
  for (u32 r = 0; r < Part::runs; ++r) {
    ECHELON_UNROLL
    for (u32 k = 0; k <= run::size; ++k) {
      if (start_of(r, k) < last_word && (r + k > 0 || begin == 0))
        around[r].at[k] = detail::read_units<4, 4>(base + start_of(r, k)).at[0];
    }
  }
  const u32 head = detail::part_of_word<piece, piece, 4>(base, begin, begin == 0 ? 0 : end);
  if (left < most && end != last_word) {
    const u32 tail =
        detail::part_of_word<piece, 0, 4 - piece>(base + last_word, begin - last_word, end % 4);
    ECHELON_UNROLL
    for (u32 r = 0; r < Part::runs; ++r) {
      ECHELON_UNROLL
      for (u32 k = 0; k <= run::size; ++k) {
        if (start_of(r, k) == last_word) around[r].at[k] = tail;
      }
    }
  }
  around[0].at[0] |= head;
  ECHELON_UNROLL
  for (u32 r = 0; r < Part::runs; ++r)
    got.runs[r] = detail::window<run::size, 4>(around[r], offset);
}

/// For a part that is not aligned, or in which the range ends.
template <class T, class Part>
ECHELON_DEVICE_INLINE void read_awkward(loaded<T, Part>& got, const Part& part, const T* own) {
  using run = run_of<T, Part::width>;
  // In shared memory, a read of a neighbour's bytes would be a hazard to racecheck.
  if constexpr (run::least < 4 && run::unit >= 4) {
    if (detail::is_global(own)) return detail::read_shifted(got, part, own);
  }
  detail::read_elements(got, part, own);
}

template <class T, class Part>
ECHELON_DEVICE_INLINE loaded<T, Part> read_part(const Part& part, const T* range) {
  using run = run_of<T, Part::width>;
  const T* const own = range + part.first;
  const bool whole = detail::suits_whole_accesses(part, range);
  loaded<T, Part> got{};
  ECHELON_UNROLL
  for (u32 r = 0; r < Part::runs; ++r) {
    if (whole && part.has(r * Part::width))
      got.runs[r] = detail::read_units<run::bytes, run::unit>(own + part.distance(r * Part::width));
  }
  if (detail::after_all_not(whole)) detail::read_awkward(got, part, own);
  return got;
}

}  // namespace echelon::ECHELON_DETAIL
