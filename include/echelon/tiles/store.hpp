#pragma once

// How a thread writes its part.

#include <echelon/tiles/runs.hpp>

namespace echelon::ECHELON_DETAIL {

/// The elements of a run from `first` up to `last`, one by one.
template <u32 Width, class T>
ECHELON_DEVICE_INLINE void write_elements(T* to, const typename run_of<T, Width>::type& from,
                                          int first, int last) {
  ECHELON_UNROLL
  for (u32 at = 0; at < Width; ++at) {
    if (first <= static_cast<int>(at) && static_cast<int>(at) < last)
      detail::write_units<sizeof(T), run_of<T, Width>::least>(to + at, from, at * u32{sizeof(T)});
  }
}

/// Whether a run can be written in wider units than its elements, by way of whole words.
template <class Run>
inline constexpr bool can_shift = Run::unit >= 4 && Run::least < Run::unit;

/// Writes at any address. If the crew is `together`, each run is written from its first aligned
/// unit on, with the start of the run that follows it. What that leaves goes by elements.
/// `from_next_lane(word)` is what the next lane passes to that same call, round the crew.
template <class T, class Part, class Exchange>
ECHELON_DEVICE_INLINE void write_shifted(const Part& part, T* own, const loaded<T, Part>& given,
                                         bool together, Exchange from_next_lane) {
  using run = run_of<T, Part::width>;
  constexpr int width = Part::width;
  const u32 head = together ? (0 - static_cast<u32>(reinterpret_cast<size_t>(own))) % run::unit : 0;
  ECHELON_UNROLL
  for (u32 r = 0; r < Part::runs; ++r) {
    T* const to = own + part.distance(r * Part::width);
    const int left = part.left_of(r);
    const bool is_last = r + 1 == Part::runs;
    const bool is_wide = together && left >= 2 * width && !(is_last && part.lane == part.lanes - 1);
    if constexpr (can_shift<run>) {
      if (together) {
        words<run::size + run::unit / 4> both;
        ECHELON_UNROLL
        for (u32 at = 0; at < run::size; ++at) both.at[at] = given.runs[r].at[at];
        ECHELON_UNROLL
        for (u32 at = 0; at < run::unit / 4; ++at) {
          both.at[run::size + at] = from_next_lane(detail::chosen(
              part.lane == 0, given.runs[is_last ? r : r + 1].at[at], given.runs[r].at[at]));
        }
        const auto shifted = detail::window<run::size, run::unit>(both, head);
        if (is_wide) {
          detail::write_units<run::bytes, run::unit>(reinterpret_cast<unsigned char*>(to) + head,
                                                     shifted);
        }
      }
    }
    const bool begins = r == 0 && part.lane == 0;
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

/// For a part that is not aligned, or in which the range ends. A narrow store to global memory
/// sends each of its sectors to the L2 cache once more, so there the lanes write for each other.
template <bool HasCrew, class T, class Part>
__device__ __forceinline__ void write_awkward(Part part, u32 first_lane, T* own,
                                              loaded<T, Part> given) {
  // Else the usual way would keep the elements that the words were made from, and a loop over tiles
  // would prepare all this ahead of its first load.
  if constexpr (sizeof(T) < 4) {
#pragma unroll
    for (auto& run : given.runs) {
#pragma unroll
      for (u32& word : run.at) detail::conceal(word);
    }
  }
  detail::conceal(part.lane, part.left);

  const u32 lanes = ~u32{0} >> (threads_per_warp - part.lanes) << first_lane;
  const auto next =
      static_cast<int>(first_lane + (part.lane + 1 == part.lanes ? 0 : part.lane + 1));
  const auto stretch = reinterpret_cast<u64>(own - part.lane * Part::width);
  const bool together = HasCrew && can_shift<run_of<T, Part::width>> && detail::is_global(own) &&
                        detail::are_together(lanes, stretch, part.in_stretch());
  // The barriers order these writes as if each thread had made its own.
  if (together) __syncwarp(lanes);
  detail::write_shifted(part, own, given, together,
                        [=](u32 word) ECHELON_STEP { return __shfl_sync(lanes, word, next); });
  if (together) __syncwarp(lanes);
}

#else

template <bool HasCrew, class T, class Part>
ECHELON_DEVICE void write_awkward(const Part& part, u32, T* own, const loaded<T, Part>& given) {
  detail::write_shifted(part, own, given, false, [](u32 word) { return word; });
}

#endif

template <bool HasCrew, class T, class Part>
ECHELON_DEVICE_INLINE void write_part(const Part& part, u32 first_lane, T* range,
                                      const loaded<T, Part>& given) {
  using run = run_of<T, Part::width>;
  T* const own = range + part.first;
  const bool whole = detail::suits_whole_accesses(part, range);
  ECHELON_UNROLL
  for (u32 r = 0; r < Part::runs; ++r) {
    if (whole && part.has(r * Part::width))
      detail::write_units<run::bytes, run::unit>(own + part.distance(r * Part::width),
                                                 given.runs[r]);
  }
  if (detail::after_all_not(whole)) detail::write_awkward<HasCrew>(part, first_lane, own, given);
}

}  // namespace echelon::ECHELON_DETAIL
