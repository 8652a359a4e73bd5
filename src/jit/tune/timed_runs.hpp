#pragma once

#include "jit/tune/trials.hpp"
#include "jit/tune/tuning_record.hpp"

namespace echelon::ECHELON_DETAIL {

struct measurement {
  tuning_times times;
  /// The budget left each its `repeats` runs, or as many as it needed.
  bool is_complete = true;
  /// The first runs alone would find the same failures, no time has a gap in it, and none is in
  /// doubt.
  bool is_sound = true;
};

/// Times those that are running, each by the best method that suits it. More of them may fail.
measurement give_timed_runs(trials& runs, std::vector<contender>& all, int repeats);

}  // namespace echelon::ECHELON_DETAIL
