#pragma once

#include <chrono>
#include <echelon/check.hpp>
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
  /// If false, no call of `run` is left halfway, and the candidates compile one after another.
  bool parallel = true;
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
  std::function<void(size_t)> run;
  bool may_throw;
  bool has_functions;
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

template <class Run, class T, size_t... At>
void run_unpacked(Run& run, const T& candidate,
                  std::index_sequence<At...>) noexcept(noexcept(run(std::get<At>(candidate)...))) {
  run(std::get<At>(candidate)...);
}

/// `run` as a function of a place in `values`.
template <class Run, class T>
auto runner_of(Run& run, const std::vector<T>& values) {
  if constexpr (std::is_invocable_v<Run&, const T&>) {
    return
        [&](size_t at) noexcept(std::is_nothrow_invocable_v<Run&, const T&>) { run(values[at]); };
  } else {
    static_assert(tuple_like<T>, "echelon: tune's run takes a candidate, or the parts of a tuple");
    using parts = std::make_index_sequence<std::tuple_size<T>::value>;
    return [&](size_t at) noexcept(noexcept(detail::run_unpacked(run, values[0], parts{}))) {
      detail::run_unpacked(run, values[at], parts{});
    };
  }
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

  /// For `auto [ranked, failed, from_cache] = tune(...)`.
  template <std::size_t At, class Self>
    requires std::is_same_v<std::remove_cvref_t<Self>, tuning>
  friend auto&& get(Self&& result) {
    if constexpr (At == 0) return std::forward<Self>(result).ranked;
    if constexpr (At == 1) return std::forward<Self>(result).failed;
    if constexpr (At == 2) return std::forward<Self>(result).from_cache;
  }
};

/// Times `run(candidate)`, which launches on `stream`, for each candidate. It may take a tuple's
/// parts instead. It is called many times, so it must be safe to repeat, and any call but the first
/// may be left by an exception where it uses code that is not compiled yet.
///
/// Gives a `tuning` of the candidates, which is remembered for this device, name and candidate set
/// until the kernels change. A candidate that throws `echelon::error` is reported there and
/// skipped. Throws `error` if no candidate is left, if one faults on the device, or if `stream` is
/// being captured. It also does if `reset` throws. Any other exception from `run` is passed on.
template <class Range, class Run>
[[nodiscard]] auto tune(detail::any_stream stream, std::string_view name, const Range& candidates,
                        Run run, const tune_options& options = {}) {
  using T = std::remove_cvref_t<decltype(*std::begin(candidates))>;
  const std::vector<T> values = detail::values_of(candidates);
  const auto runner = detail::runner_of(run, values);
  detail::tune_request request{stream.handle,
                               name,
                               {},
                               runner,
                               !noexcept(runner(0)),
                               detail::holds_function<T>(),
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
[[nodiscard]] tuning<T> tune(detail::any_stream stream, std::string_view name,
                             std::initializer_list<T> candidates, Run run,
                             const tune_options& options = {}) {
  return jit::tune(stream, name, std::vector<T>(candidates), std::move(run), options);
}

}  // namespace echelon::jit::inline ECHELON_RELEASE

/// @cond
// NOLINTBEGIN(bugprone-std-namespace-modification): these two are there to be specialised
template <class T>
struct std::tuple_size<echelon::jit::tuning<T>> : std::integral_constant<std::size_t, 3> {};

template <std::size_t At, class T>
struct std::tuple_element<At, echelon::jit::tuning<T>> {
  using type = std::conditional_t<At == 2, bool, std::vector<echelon::jit::trial<T>>>;
};
// NOLINTEND(bugprone-std-namespace-modification)
/// @endcond
