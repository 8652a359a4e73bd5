#pragma once

#include <echelon/jit/candidate_label.hpp>

namespace echelon::jit::inline ECHELON_RELEASE {

/// One candidate and how it did.
template <class T>
struct trial {
  T candidate;          ///< as it was given
  std::string label;    ///< how the table names it
  double milliseconds;  ///< the median; 0 if it failed
  std::string failure;  ///< empty if it ran
};

/// What stands behind a median. Both are 0 in a result that release 0.1 stored.
struct timing {
  double spread;  ///< the range of the middle half of the times, over the median
  int runs;       ///< how many were timed
};

template <class T>
struct tuning;

}  // namespace echelon::jit::inline ECHELON_RELEASE

namespace echelon::ECHELON_DETAIL {

/// The labels of a tuple's parts, if each has one of its own. Else empty.
using part_labels = std::vector<std::string>;

std::string ranking_table(const jit::tuning<part_labels>& result);
std::string ranking_csv(const jit::tuning<part_labels>& result);

template <class T>
part_labels labels_of_parts([[maybe_unused]] const T& value) {
  part_labels all;
  if constexpr (tuple_like<T> && !streamable<T> && !printable<T> &&
                !any_part<T, is_named_by_place>()) {
    std::apply([&](const auto&... parts) { all = {detail::candidate_label(parts, 0)...}; }, value);
  }
  return all;
}

/// The same result, with `convert` of each candidate.
template <class To, class From>
jit::tuning<To> with_candidates(const jit::tuning<From>& from, auto convert) {
  const auto rows = [&](const std::vector<jit::trial<From>>& own) {
    std::vector<jit::trial<To>> all;
    all.reserve(own.size());
    for (const jit::trial<From>& row : own)
      all.push_back({convert(row.candidate), row.label, row.milliseconds, row.failure});
    return all;
  };
  return {rows(from.ranked), rows(from.failed), from.from_cache, rows(from.untried),
          from.timings,      from.complete,     from.tied,       from.note};
}

}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

/// The result of `tune`.
template <class T>
struct tuning {
  /// Those that ran, fastest first. Never empty.
  std::vector<trial<T>> ranked;
  /// Those that did not compile, were refused, did no work or failed the check.
  std::vector<trial<T>> failed;
  /// Whether all the times are from earlier calls.
  bool from_cache = false;
  /// Those that this call did not reach. `failure` is empty, or says that an earlier call did.
  std::vector<trial<T>> untried{};
  /// One for each of `ranked`.
  std::vector<timing> timings{};
  /// False if `budget` or `trials` left something for another call to do.
  bool complete = true;
  /// Whether the best two cannot be told apart.
  bool tied = false;
  /// Lines on how else the times were taken, or why they are not remembered. Mostly empty.
  std::string note{};

  /// The fastest candidate.
  [[nodiscard]] T best() const { return ranked.front().candidate; }

  /// The ten fastest, the first five failures, a count of the rest, and what is to be said of it.
  [[nodiscard]] std::string table() const {
    return detail::ranking_table(detail::with_candidates<detail::part_labels>(
        *this, [](const T&) { return detail::part_labels(); }));
  }

  /// A line of names, and then a record for each candidate: `ranked`, `failed` and `untried`. It
  /// has the label, or each part of a tuple, and then `milliseconds`, `spread`, `runs` and
  /// `failure`.
  [[nodiscard]] std::string csv() const {
    return detail::ranking_csv(detail::with_candidates<detail::part_labels>(
        *this, [](const T& candidate) { return detail::labels_of_parts(candidate); }));
  }

  /// Writes `table()`.
  friend std::ostream& operator<<(std::ostream& out, const tuning& result) {
    return out << result.table();
  }
};

}  // namespace echelon::jit::inline ECHELON_RELEASE
