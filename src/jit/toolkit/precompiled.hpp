#pragma once

#include "jit/toolkit/nvrtc.hpp"

namespace echelon::ECHELON_DETAIL {

/// Compiles the job, through the precompiled header of its `header_key` where there can be one.
compile_outcome run_job(const compile_job& job);

}  // namespace echelon::ECHELON_DETAIL
