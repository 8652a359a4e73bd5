#pragma once

// How a thread writes its part.

#include <echelon/tiles/address.hpp>
#include <echelon/tiles/runs.hpp>

namespace echelon::ECHELON_DETAIL {

/// The elements of a run from `first` up to `last`, one by one.
template <u32 Width, class T>
ECHELON_DEVICE_INLINE void write_elements(T* to, const typename run_of<T, Width>::type& from,
                                          int first, int last) {
  ECHELON_UNROLL
  for (u32 at = 0; at < Width; ++at) {
    if (first <= static_cast<int>(at) && static_cast<int>(at) < last) {
      detail::write_units<sizeof(T), run_of<T, Width>::least>(to + at, from, at * u32{sizeof(T)});
    }
  }
}

/// For a whole crew at any address. Each run is written from its first aligned unit on, with the
/// start of the run that follows it. What that leaves at the ends of the stretch goes by elements.
/// `from_next_lane(word)` is what the next lane passes to that same call, round the crew.
template <class T, class Part, class Exchange>
ECHELON_DEVICE_INLINE void write_shifted(const Part& part, T* own, const loaded<T, Part>& given,
                                         Exchange from_next_lane) {
  using run = run_of<T, Part::width>;
  constexpr int width = Part::width;
  const u32 head = (0 - static_cast<u32>(reinterpret_cast<size_t>(own))) % run::unit;
  ECHELON_UNROLL
  for (u32 r = 0; r < Part::runs; ++r) {
    const bool is_last = r + 1 == Part::runs;
    auto both = detail::recast<words<run::size + run::unit / 4>>(given.runs[r]);
    ECHELON_UNROLL
    for (u32 at = 0; at < run::unit / 4; ++at) {
      const u32 now = given.runs[r].at[at];
      const u32 later = given.runs[is_last ? r : r + 1].at[at];
      both.at[run::size + at] = from_next_lane(part.lane == 0 ? later : now);
    }

    T* const to = own + part.distance(r * Part::width);
    const int left = part.left_of(r);
    const bool begins = r == 0 && part.lane == 0;
    const bool is_wide = left >= 2 * width && !(is_last && part.lane == part.lanes - 1);
    const auto shifted = detail::window<run::size, run::unit>(both, head);
    if (is_wide) {
      detail::write_units<run::bytes, run::unit>(reinterpret_cast<unsigned char*>(to) + head,
                                                 shifted);
    }
    if (begins || (!is_wide && left > 0)) {
      const auto first = static_cast<int>(begins || left < width ? 0 : head / sizeof(T));
      const int last = is_wide ? static_cast<int>((head + sizeof(T) - 1) / sizeof(T)) : left;
      detail::write_elements<Part::width>(to, given.runs[r], first, last);
    }
  }
}

#ifdef __CUDA_ARCH__

/// Whether all the `lanes` are making one store together, and so may write for each other.
ECHELON_UNSEEN bool are_together(u32 lanes, u64 stretch, u32 length) {
  if ((__activemask() & lanes) != lanes) return false;
  int same_stretch = 0;
  int same_length = 0;
  __match_all_sync(lanes, stretch, &same_stretch);
  __match_all_sync(lanes, length, &same_length);
  return same_stretch != 0 && same_length != 0;
}

#endif

/// For a part that is not aligned, or in which the range ends.
template <bool HasCrew, class T, class Part>
ECHELON_DEVICE_INLINE void write_awkward(const Part& given_part, [[maybe_unused]] u32 first_lane,
                                         T* own, loaded<T, Part> given) {
  // Else the compilers would keep the elements from which the words were made.
  if constexpr (sizeof(T) < 4) {
    ECHELON_UNROLL
    for (auto& run : given.runs) {
      ECHELON_UNROLL
      for (u32& word : run.at) detail::conceal(word);
    }
  }
#ifdef __CUDA_ARCH__
  using run = run_of<T, Part::width>;
  // A narrow store to global memory sends each of its sectors to the L2 cache once more.
  if constexpr (HasCrew && run::unit >= 4 && run::least < run::unit) {
    // Else a loop over tiles would prepare all this ahead of its first load.
    Part part = given_part;
    detail::conceal(part.lane, part.left);
    const u32 lanes = ~u32{0} >> (threads_per_warp - part.lanes) << first_lane;
    const auto stretch = reinterpret_cast<u64>(own - part.lane * Part::width);
    if (detail::is_global(own) && detail::are_together(lanes, stretch, part.in_stretch())) {
      const auto next =
          static_cast<int>(first_lane + (part.lane + 1 == part.lanes ? 0 : part.lane + 1));
      // The barriers order these writes as if each thread had made its own.
      __syncwarp(lanes);
      detail::write_shifted(part, own, given, [=](u32 word) ECHELON_INLINE_LAMBDA {
        return __shfl_sync(lanes, word, next);
      });
      __syncwarp(lanes);
      return;
    }
  }
#endif
  ECHELON_UNROLL
  for (u32 r = 0; r < Part::runs; ++r) {
    detail::write_elements<Part::width>(own + given_part.distance(r * Part::width), given.runs[r],
                                        0, given_part.left_of(r));
  }
}

template <bool HasCrew, class T, class Part>
ECHELON_DEVICE_INLINE void write_part(const Part& part, u32 first_lane, T* range,
                                      const loaded<T, Part>& given) {
  using run = run_of<T, Part::width>;
  T* const own = range + part.first;
  const bool whole = detail::suits_whole_accesses(part, range);
  ECHELON_UNROLL
  for (u32 r = 0; r < Part::runs; ++r) {
    const u32 distance = part.distance(r * Part::width);
    if (whole && part.has(r * Part::width))
      detail::write_units<run::bytes, run::unit>(own + distance, given.runs[r]);
  }
  if (detail::after_all_not(whole)) detail::write_awkward<HasCrew>(part, first_lane, own, given);
}

}  // namespace echelon::ECHELON_DETAIL
