#pragma once

// A thread's values as the runs of words in which they are loaded and stored.

#include <echelon/tiles/address.hpp>
#include <echelon/tiles/layout.hpp>
#include <echelon/tiles/values.hpp>

namespace echelon::ECHELON_DETAIL {

/// One run of elements as it travels.
template <class T, u32 Width>
struct run_of {
  static constexpr u32 bytes = Width * sizeof(T);
  static constexpr u32 unit = divisor_of<bytes, 16>;
  /// The access that every address of a `T` allows.
  static constexpr u32 least = alignof(T) < unit ? alignof(T) : unit;
  static constexpr size_t size = (bytes + 3) / 4;
  using type = words<size>;

  ECHELON_DEVICE_INLINE static T element(const type& run, u32 at) {
    words_of<T> one{};
    detail::splice<sizeof(T)>(one, 0, run, at * u32{sizeof(T)});
    return detail::recast<T>(one);
  }

  ECHELON_DEVICE_INLINE static void set(type& run, u32 at, const words_of<T>& one) {
    detail::splice<sizeof(T)>(run, at * u32{sizeof(T)}, one, 0);
  }
};

template <class T, class Part>
struct loaded {
  using run = run_of<T, Part::width>;
  /// Whether `values` keeps them in the same words.
  static constexpr bool is_as_kept = in_words<T, int{Part::places}> && run::bytes % 4 == 0;

  typename run::type runs[Part::runs];
};

template <class Shape, class T, class Part>
ECHELON_DEVICE_INLINE auto unpacked(const loaded<T, Part>& got) {
  using run = run_of<T, Part::width>;
  if constexpr (loaded<T, Part>::is_as_kept) {
    const auto word = [&](u32 k) ECHELON_STEP { return got.runs[k / run::size].at[k % run::size]; };
    return detail::generate_words<T, int{Part::places}, Shape>(word);
  } else {
    const auto element = [&](u32 j) ECHELON_STEP {
      return run::element(got.runs[j / Part::width], j % Part::width);
    };
    return detail::generate<int{Part::places}, Shape>(element);
  }
}

/// It converts each place to `T`.
template <class T, class Part, class From, int N>
ECHELON_DEVICE_INLINE loaded<T, Part> packed(const values<From, N>& given) {
  using run = run_of<T, Part::width>;
  constexpr bool is_copy = cuda::std::is_same_v<From, T>;
  loaded<T, Part> all{};
  ECHELON_UNROLL
  for (u32 j = 0; j < Part::places; ++j) {
    auto& to = all.runs[j / Part::width];
    const u32 at = j % Part::width;
    if constexpr (is_copy && loaded<T, Part>::is_as_kept) {
      to.at[at * sizeof(T) / 4] = given.places.words[j * sizeof(T) / 4];
    } else if constexpr (goes_in_pairs<T, Part::width> && cuda::std::is_same_v<From, float>) {
      if (j % 2 == 1) to.at[at / 2] = detail::rounded_pair<T>(given[j - 1], given[j]);
    } else if constexpr (!is_copy && cuda::std::is_floating_point_v<widened<T>>) {
      // Widening is exact, and not every two small floats convert to each other.
      run::set(to, at, detail::recast<words_of<T>>(static_cast<T>(detail::wide_place(given, j))));
    } else {
      run::set(to, at, detail::recast<words_of<T>>(static_cast<T>(detail::place(given, j))));
    }
  }
  return all;
}

/// Whether the range is aligned, and does not end inside a run of the crew.
template <class T, class Part>
ECHELON_DEVICE_INLINE bool suits_whole_accesses(const Part& part, const T* range) {
  using run = run_of<T, Part::width>;
  return !detail::has_bits<run::unit - run::least>(range, part.ragged());
}

/// `!condition`, such that the optimiser does not put what depends on `condition` in an `else`. The
/// whole accesses then come ahead of the one branch, which the usual case takes while it waits.
ECHELON_DEVICE_INLINE bool after_all_not(bool condition) {
  u32 holds = condition ? 1 : 0;
  detail::conceal(holds);
  return holds == 0;
}

}  // namespace echelon::ECHELON_DETAIL
