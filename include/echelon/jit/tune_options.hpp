#pragma once

#include <chrono>
#include <echelon/jit/problem_size.hpp>
#include <functional>
#include <optional>
#include <string>

namespace echelon::jit::inline ECHELON_RELEASE {

/// Told once of each candidate, after its first time is known or it has been left out. That is in
/// their order, unless a `budget` or `trials` makes the tuning search.
struct tune_progress {
  std::size_t done;              ///< candidates so far, with this one
  std::size_t total;             ///< all candidates
  std::string candidate;         ///< this one's label
  std::string failure;           ///< empty if it ran
  bool tried = true;             ///< false for those that the tuning did not reach, which come last
  std::string best{};            ///< the label of the fastest so far; empty until one has run
  double best_milliseconds = 0;  ///< its time
  /// At the pace so far, and no more than the budget has left.
  std::chrono::duration<double> time_left{};
};

/// A `progress` that keeps one line of the standard error up to date, if that is a terminal.
[[nodiscard]] std::function<void(const tune_progress&)> terminal_progress();

/// How to tune.
struct tune_options {
  /// Called for each candidate. `terminal_progress()` is a ready-made one.
  std::function<void(const tune_progress&)> progress{};
  /// If false, times the candidates even if times are remembered, and leaves those as they are.
  bool remember = true;
  /// Timed runs of each candidate. Clear losers get fewer, and those close to the best more.
  int repeats = 15;
  /// Called before each run, and not timed.
  ///
  /// Its work on the tuning's stream and on the legacy stream is waited for.
  std::function<void()> reset{};
  /// Called when a candidate's first run is done. False or an exception fails the candidate.
  std::function<bool()> check{};
  /// When to stop. At least one candidate is run. A `search` then chooses the candidates.
  ///
  /// Near its end no more candidates start, and up to a fifth of it goes to the leaders' runs.
  /// `tune` goes past it to finish a call of `run`, to find one candidate that works, and to time
  /// each once. Compiles that have begun go on for the cache, and slow ones yield their workers to
  /// later compiles.
  std::optional<std::chrono::duration<double>> budget{};
  /// Empties the L2 cache before each run.
  ///
  /// It writes a buffer of twice that cache's size.
  bool cold_cache = false;
  /// The most candidates to try in this call, beside those of earlier calls. A `search` chooses
  /// them.
  ///
  /// With this or a `budget`, they come in this order:
  ///
  /// - Those of earlier calls for this problem, the fastest first, for at most half of a `budget`.
  ///   The first whose launches have changed ends this step. `trials` counts neither those that
  ///   keep their times nor those that fail here.
  /// - The winners of the four nearest problems, and then the first of the list.
  /// - The search's own choices, which compile while the GPU times earlier ones.
  ///
  /// Several processes may add to one tuning at once, and each makes its own choices. Once a call
  /// sees an edited source, all that it has not reached count as untried, though those whose code
  /// is the same keep their times. So do all earlier failures, once one of them works.
  std::optional<long long> trials{};
  /// The sizes that this tuning is for. Each problem has its own times, and `winners` finds them.
  ///
  /// The numbers are finite, and as many as the other problems under that name have. To give none
  /// is always allowed.
  problem_size problem{};
};

}  // namespace echelon::jit::inline ECHELON_RELEASE
