#pragma once

#include "graph/outline.hpp"

namespace echelon::ECHELON_DETAIL {

/// Whether two steps that may run at once use one source, which one of them writes. `room` is for
/// its own use, so that a warm run allocates nothing.
bool has_race(const run_outline& run, std::vector<bool>& room);

}  // namespace echelon::ECHELON_DETAIL
