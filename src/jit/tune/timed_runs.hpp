#pragma once

#include "jit/store/ranking.hpp"
#include "jit/tune/trials.hpp"

namespace echelon::ECHELON_DETAIL {

struct measurement {
  tuning_times times;
  /// The budget left each its `repeats` runs, or as many as it needed.
  bool is_complete = true;
  /// The first runs alone would find the same failures, and all were timed in one way.
  bool is_sound = true;
};

/// Times those that are running. More of them may fail.
measurement give_timed_runs(trials& runs, std::vector<contender>& all, int repeats);

}  // namespace echelon::ECHELON_DETAIL
