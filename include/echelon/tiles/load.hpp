#pragma once

// How a thread reads its part. It needs no other thread.

#include <echelon/tiles/address.hpp>
#include <echelon/tiles/runs.hpp>

#ifndef ECHELON_X_UNIT
#define ECHELON_X_UNIT 8
#endif
#ifndef ECHELON_X_BELOW
#define ECHELON_X_BELOW 4
#endif

namespace echelon::ECHELON_DETAIL {

/// The first `count` elements of a run, one by one, and zeros.
template <u32 Width, class T>
ECHELON_INLINE auto read_elements(const T* from, int count) {
  using run = run_of<T, Width>;
  typename run::type got{};
  ECHELON_UNROLL
  for (u32 at = 0; at < Width; ++at) {
    words_of<T> one{};
    if (static_cast<int>(at) < count) one = detail::read_units<sizeof(T), run::least>(from + at);
    run::set(got, at, one);
  }
  return got;
}

/// For small elements at any address: reads the aligned units around each run, and shifts them. A
/// run whose units would pass an end of the range is read by elements.
template <class T, class Part>
ECHELON_INLINE void read_shifted(loaded<T, Part>& got, const Part& part, const T* own) {
  using run = run_of<T, Part::width>;
  constexpr u32 unit = run::unit < ECHELON_X_UNIT ? run::unit : ECHELON_X_UNIT;
  constexpr int reach = (run::bytes + unit + sizeof(T) - 1) / sizeof(T);
  const u32 offset = detail::offset_in<unit, run::least>(own);
  const auto is_inner = [&](u32 r) ECHELON_INLINE_LAMBDA {
    return part.left_of(r) >= reach && (r > 0 || part.first != 0);
  };

  words<run::size + unit / 4> around[Part::runs];
  ECHELON_UNROLL
  for (u32 r = 0; r < Part::runs; ++r) {
    const auto* start = reinterpret_cast<const unsigned char*>(own) - offset;
    around[r] = {};
    if (is_inner(r)) {
      around[r] = detail::read_units<run::bytes + unit, unit>(
          start + part.distance(r * Part::width) * sizeof(T));
    }
  }
  // These start before anything waits for the others.
  ECHELON_UNROLL
  for (u32 r = 0; r < Part::runs; ++r) {
    if (!is_inner(r) && part.left_of(r) > 0) {
      const auto edge =
          detail::read_elements<Part::width>(own + part.distance(r * Part::width), part.left_of(r));
      around[r] = detail::recast<words<run::size + unit / 4>>(edge);
    }
  }
  ECHELON_UNROLL
  for (u32 r = 0; r < Part::runs; ++r)
    got.runs[r] = detail::window<run::size, unit>(around[r], is_inner(r) ? offset : 0);
}

/// For a part that is not aligned, or in which the range ends.
template <class T, class Part>
ECHELON_INLINE void read_awkward(loaded<T, Part>& got, const Part& part, const T* own) {
  using run = run_of<T, Part::width>;
  // In shared memory, a read of a neighbour's bytes would be a hazard to racecheck.
  if constexpr (run::least < ECHELON_X_BELOW && run::unit >= 4) {
    if (detail::is_global(own)) return detail::read_shifted(got, part, own);
  }
  ECHELON_UNROLL
  for (u32 r = 0; r < Part::runs; ++r) {
    got.runs[r] =
        detail::read_elements<Part::width>(own + part.distance(r * Part::width), part.left_of(r));
  }
}

template <class T, class Part>
ECHELON_INLINE loaded<T, Part> read_part(const Part& part, const T* range) {
  using run = run_of<T, Part::width>;
  const T* const own = range + part.first;
  loaded<T, Part> got{};
  const bool whole = detail::suits_whole_accesses(part, range);
  ECHELON_UNROLL
  for (u32 r = 0; r < Part::runs; ++r) {
    const u32 distance = part.distance(r * Part::width);
    if (whole && part.has(r * Part::width))
      got.runs[r] = detail::read_units<run::bytes, run::unit>(own + distance);
  }
  if (detail::after_all_not(whole)) detail::read_awkward(got, part, own);
  return got;
}

}  // namespace echelon::ECHELON_DETAIL
