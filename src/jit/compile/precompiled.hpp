#pragma once

#include "jit/compile/nvrtc_job.hpp"

namespace echelon::ECHELON_DETAIL {

/// `run_nvrtc` through a precompiled header that jobs with one `prefix_key` share. NVRTC would use
/// one even after a header in it has changed, so that is checked here.
artifact run_nvrtc_precompiled(const nvrtc_job& job);

}  // namespace echelon::ECHELON_DETAIL
