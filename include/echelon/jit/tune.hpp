#pragma once

#include <chrono>
#include <echelon/check.hpp>
#include <echelon/graph/graph.hpp>
#include <echelon/jit/candidate_label.hpp>
#include <echelon/jit/combinations.hpp>
#include <echelon/launch/stream.hpp>
#include <functional>
#include <string_view>

namespace echelon::jit::inline ECHELON_RELEASE {

/// Told once of each candidate, in their order, after it has been compiled and warmed or left out.
struct tune_progress {
  std::size_t done;       ///< candidates so far, with this one
  std::size_t total;      ///< all candidates
  std::string candidate;  ///< this one's label
  std::string failure;    ///< empty if it ran
};

/// A `progress` that keeps one line of the standard error up to date, if that is a terminal.
[[nodiscard]] std::function<void(const tune_progress&)> terminal_progress();

/// How to tune.
struct tune_options {
  /// Called for each candidate. `terminal_progress()` is a ready-made one.
  std::function<void(const tune_progress&)> progress{};
  /// If false, times the candidates even if a result is remembered, and leaves that as it is.
  bool remember = true;
  /// Timed runs of each candidate. Clear losers get fewer, and those close to the best more.
  int repeats = 15;
  /// Called before each run, and not timed.
  std::function<void()> reset{};
  /// Called when a candidate's first run is done. False or an exception fails the candidate.
  std::function<bool()> check{};
  /// When to stop. At least one candidate is run.
  std::optional<std::chrono::duration<double>> budget{};
  /// Empties the L2 cache before each run.
  bool cold_cache = false;
};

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

struct tune_request {
  CUstream stream;
  std::string_view name;
  std::vector<candidate_text> candidates;
  /// Gets a candidate's place, and a recorder if `is_recorded`.
  std::function<void(graph::recorder*, size_t)> run;
  bool is_recorded;
  bool has_functions;
  bool is_known_by_label;
  const jit::tune_options& options;
  /// Asks the CUDA runtime of the caller's binary.
  cudaError_t (*last_error)(bool clears);
};

/// Its candidates are places in the request's.
jit::tuning<size_t> rank_candidates(const tune_request& request);

std::string ranking_table(const jit::tuning<size_t>& result);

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

template <class Run, class T, class... Before>
constexpr bool takes_parts() {
  if constexpr (tuple_like<T>) {
    return []<size_t... At>(std::index_sequence<At...>) {
      return std::is_invocable_v<Run&, Before..., const std::tuple_element_t<At, T>&...>;
    }(std::make_index_sequence<std::tuple_size<T>::value>{});
  } else {
    return false;
  }
}

template <class Run, class T, class... Before>
concept takes_candidate =
    std::is_invocable_v<Run&, Before..., const T&> || detail::takes_parts<Run, T, Before...>();

template <class Run, class T, class... Before>
void run_candidate(Run& run, const T& candidate, Before&... before) {
  static_assert(takes_candidate<Run, T, Before&...>,
                "echelon: tune's run takes a graph::recorder& or nothing, and then a candidate or "
                "the parts of a tuple");
  if constexpr (std::is_invocable_v<Run&, Before&..., const T&>)
    run(before..., candidate);
  else if constexpr (detail::takes_parts<Run, T, Before&...>())
    std::apply([&](const auto&... parts) { run(before..., parts...); }, candidate);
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
  /// Whether the times are from an earlier call.
  bool from_cache = false;
  /// Those that the budget did not reach.
  std::vector<trial<T>> untried{};
  /// One for each of `ranked`.
  std::vector<timing> timings{};
  /// False if the budget cut it short. It is then not remembered.
  bool complete = true;
  /// Whether the best two cannot be told apart.
  bool tied = false;
  /// Lines on how else the times were taken, or why they are not remembered. Mostly empty.
  std::string note{};

  /// The fastest candidate.
  [[nodiscard]] T best() const { return ranked.front().candidate; }

  /// A line for each candidate, and for what is to be said of the result.
  [[nodiscard]] std::string table() const {
    return detail::ranking_table(
        detail::with_candidates<std::size_t>(*this, [](const T&) { return std::size_t{0}; }));
  }

  /// Writes `table()`.
  friend std::ostream& operator<<(std::ostream& out, const tuning& result) {
    return out << result.table();
  }
};

/// Times the work of each candidate on `stream`. `run(recorder, candidate)` records that work as
/// for a `graph`, once or twice, and the candidates compile side by side. `run(candidate)` instead
/// does any work on `stream` itself, many times, and they compile one after another. Either may
/// take a tuple's parts, and a `run` that could be both is the second.
///
/// Gives a `tuning` of the candidates, which is remembered for this device, name and candidate set
/// until their launches change. A candidate that throws `echelon::error` is reported there and
/// skipped. Throws `error` if no candidate is left, if one faults on the device, or if `stream` is
/// being captured. It also does if `reset` throws. Any other exception from `run` is passed on.
template <class Range, class Run>
[[nodiscard]] auto tune(any_stream stream, std::string_view name, const Range& candidates, Run run,
                        const tune_options& options = {}) {
  using T = std::remove_cvref_t<decltype(*std::begin(candidates))>;
  const std::vector<T> values = detail::values_of(candidates);
  constexpr bool is_recorded = !detail::takes_candidate<Run, T>;
  const auto runner = [&]([[maybe_unused]] graph::recorder* to, std::size_t at) {
    if constexpr (is_recorded)
      detail::run_candidate(run, values[at], *to);
    else
      detail::run_candidate(run, values[at]);
  };
  detail::tune_request request{stream.handle,
                               name,
                               {},
                               runner,
                               is_recorded,
                               detail::any_part<T, detail::is_function_pointer>(),
                               detail::any_part<T, detail::is_known_by_label>(),
                               options,
                               detail::last_runtime_error};
  for (const T& value : values) {
    request.candidates.push_back({detail::candidate_label(value, request.candidates.size()),
                                  detail::candidate_identity(value), detail::plain_bytes(value)});
  }
  return detail::with_candidates<T>(detail::rank_candidates(request),
                                    [&](std::size_t at) { return values[at]; });
}

/// `tune` for candidates in braces.
template <class T, class Run>
[[nodiscard]] tuning<T> tune(any_stream stream, std::string_view name,
                             std::initializer_list<T> candidates, Run run,
                             const tune_options& options = {}) {
  return jit::tune(stream, name, std::vector<T>(candidates), std::move(run), options);
}

}  // namespace echelon::jit::inline ECHELON_RELEASE
