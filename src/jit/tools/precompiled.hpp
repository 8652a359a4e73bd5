#pragma once

#include "jit/tools/nvrtc.hpp"

namespace echelon::ECHELON_DETAIL {

/// Calls NVRTC, through the precompiled header of its `header_key` where there can be one. Throws
/// `worker_lost`.
compile_outcome call_with_header(const nvrtc_call& call, const run_site& site);

}  // namespace echelon::ECHELON_DETAIL
