#pragma once

#include "jit/compile/nvrtc_job.hpp"

namespace echelon::ECHELON_DETAIL {

/// Compiles the job once, with these headers and flags in place of its own. Throws `compile_error`.
artifact call_nvrtc(const nvrtc_job& job, const header_texts& headers,
                    const std::vector<std::string>& flags);

}  // namespace echelon::ECHELON_DETAIL
