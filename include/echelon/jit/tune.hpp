#pragma once

#include <echelon/jit/candidate_label.hpp>
#include <echelon/launch/stream.hpp>
#include <functional>
#include <string_view>
#include <vector>

namespace echelon::jit::inline ECHELON_RELEASE {

/// Told after each candidate has been compiled and warmed, or has failed.
struct tune_progress {
  std::size_t done;
  std::size_t total;
  std::string candidate;
  std::string failure;  ///< empty if it ran
};

/// How to tune.
struct tune_options {
  std::function<void(const tune_progress&)> progress{};
  /// If false, times the candidates even if a result is remembered, and leaves that as it is.
  bool remember = true;
  /// Timed runs of each candidate.
  int repeats = 15;
};

/// One candidate and how it did.
template <class T>
struct trial {
  T candidate;
  std::string label;
  double milliseconds;  ///< the median; 0 if it failed
  std::string failure;  ///< empty if it ran
};

}  // namespace echelon::jit::inline ECHELON_RELEASE

namespace echelon::ECHELON_DETAIL {

/// The candidates by their index: those that ran from the fastest on, then those that failed.
struct ranking {
  std::vector<jit::trial<size_t>> trials;
  bool remembered = false;
};

ranking rank_candidates(CUstream stream, std::string_view name,
                        const std::vector<std::string>& labels,
                        const std::vector<std::string>& identities,
                        const std::function<void(size_t)>& run, const jit::tune_options& options);

std::string ranking_table(const std::vector<jit::trial<size_t>>& trials);

}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

/// The result of `tune`.
template <class T>
struct tuning {
  /// Those that ran, fastest first. Never empty.
  std::vector<trial<T>> ranked;
  std::vector<trial<T>> failed;
  /// Whether the times are from an earlier call.
  bool from_cache = false;

  [[nodiscard]] T best() const { return ranked.front().candidate; }

  /// A line for each candidate.
  [[nodiscard]] std::string table() const {
    std::vector<trial<std::size_t>> rows;
    for (const auto* list : {&ranked, &failed}) {
      for (const trial<T>& row : *list)
        rows.push_back({0, row.label, row.milliseconds, row.failure});
    }
    return detail::ranking_table(rows);
  }

  friend std::ostream& operator<<(std::ostream& out, const tuning& result) {
    return out << result.table();
  }
};

/// Times `run(candidate)`, which launches on `stream`, for each candidate. It is called many times,
/// so it must be safe to repeat. A candidate that throws `echelon::error` is reported and skipped;
/// `tune` throws only if all do. The result is remembered for this device, name and candidate set
/// until the kernels change.
template <class Range, class Run>
[[nodiscard]] auto tune(detail::any_stream stream, std::string_view name, const Range& candidates,
                        Run run, const tune_options& options = {}) {
  using T = std::remove_cvref_t<decltype(*std::begin(candidates))>;
  std::vector<T> values;
  std::vector<std::string> labels;
  std::vector<std::string> identities;
  for (const T& candidate : candidates) {
    labels.push_back(detail::candidate_label(candidate, values.size()));
    identities.push_back(labels.back() + detail::candidate_bytes(candidate));
    values.push_back(candidate);
  }
  const detail::ranking found = detail::rank_candidates(
      stream.handle, name, labels, identities,
      [&](std::size_t at) { run(std::as_const(values)[at]); }, options);

  tuning<T> result{{}, {}, found.remembered};
  for (const trial<std::size_t>& row : found.trials) {
    (row.failure.empty() ? result.ranked : result.failed)
        .push_back({values[row.candidate], row.label, row.milliseconds, row.failure});
  }
  return result;
}

/// `tune` for candidates in braces.
template <class T, class Run>
[[nodiscard]] tuning<T> tune(detail::any_stream stream, std::string_view name,
                             std::initializer_list<T> candidates, Run run,
                             const tune_options& options = {}) {
  return jit::tune(stream, name, std::vector<T>(candidates), std::move(run), options);
}

}  // namespace echelon::jit::inline ECHELON_RELEASE
