#pragma once

#include "jit/tune/trials.hpp"

namespace echelon::ECHELON_DETAIL {

/// Gives each its first run, in the order in which their code gets ready, and tells `progress`. The
/// budget ends that once one has run, and early enough to time those that have. Whatever has
/// compiled by then still runs.
void give_first_runs(const tune_request& request, trials& runs, std::vector<contender>& all);

}  // namespace echelon::ECHELON_DETAIL
