#pragma once

#include <map>

#include "graph/trial_graph.hpp"
#include "jit/store/tunings.hpp"
#include "jit/tune/race.hpp"
#include "jit/tune/stopwatch.hpp"

namespace echelon::ECHELON_DETAIL {

/// What is known of one candidate.
struct contender {
  std::size_t index;
  std::string label;
  std::string failure{};
  /// Of its first run, once that has got to its end.
  std::optional<reading> first{};
  /// What that took on the host's clock, without compiles.
  std::chrono::duration<double> cost{};
  /// What a `run` that takes a recorder has recorded.
  trial_graph recorded{};
  run_times times{};
  /// Its times began in an earlier call.
  bool is_inherited = false;

  [[nodiscard]] bool is_running() const { return first && failure.empty(); }
  [[nodiscard]] bool is_tried() const { return first || !failure.empty(); }

  /// Nothing if it failed or has no time yet.
  [[nodiscard]] std::optional<double> median() const {
    if (!is_running() || times.milliseconds.empty()) return {};
    return estimate_of(times.milliseconds).median;
  }
};

/// Those that a tuning has started, by their places.
using contenders = std::map<std::size_t, contender>;

}  // namespace echelon::ECHELON_DETAIL
