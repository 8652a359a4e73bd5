#pragma once

#include "jit/tune/timed_runs.hpp"

namespace echelon::ECHELON_DETAIL {

/// Gives candidates their first run and their first times, in the order in which their code gets
/// ready, while later ones compile. The budget ends that once one has run, and early enough for the
/// race. Whatever has compiled by then still runs.
contenders give_first_runs(const tune_request& request, trials& runs, tuning_memory& memory,
                           timed_runs& timer);

}  // namespace echelon::ECHELON_DETAIL
