#pragma once

// The second and third steps, for one job.

#include "jit/plan/job.hpp"

namespace echelon::ECHELON_DETAIL {

/// Nothing unless a cache has all of it. Throws a refusal that was stored.
std::optional<built_code> look_up(const job& work);

/// Runs the tools for what no cache has, and keeps their results. Throws `compile_error`.
built_code run(const job& work, const run_site& site);

}  // namespace echelon::ECHELON_DETAIL
