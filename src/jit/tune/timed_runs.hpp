#pragma once

#include "jit/tune/trials.hpp"
#include "jit/tune/tuning_memory.hpp"

namespace echelon::ECHELON_DETAIL {

/// Times candidates that have had their first run, and has each time remembered. More may fail.
class timed_runs {
 public:
  timed_runs(trials& runs, tuning_memory& memory, const jit::tune_options& options)
      : runs_(runs), memory_(memory), options_(options) {}

  /// Until `one` has `count` times, with those that are remembered. Past the budget, until it has
  /// one.
  void screen(contender& one, int count);

  /// What `race` will need of the budget, if no more are screened.
  [[nodiscard]] tuning_code::seconds time_to_race() const;

  /// Times them until their order is known. False if the budget left one with too few runs.
  bool race(contenders& all);

  [[nodiscard]] bool has_timed() const { return has_timed_; }

 private:
  struct rival {
    double median;
    tuning_code::seconds to_race;
  };

  void run_once(contender& one);
  [[nodiscard]] bool may_run(const contender& one) const;
  double idle_milliseconds();

  trials& runs_;
  tuning_memory& memory_;
  const jit::tune_options& options_;
  bool has_timed_ = false;
  /// Those within a tenth of the fastest.
  std::vector<rival> rivals_;
  std::optional<double> idle_;
};

}  // namespace echelon::ECHELON_DETAIL
