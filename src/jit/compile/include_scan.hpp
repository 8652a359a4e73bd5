#pragma once

// Before CUDA 13, NVRTC does not tell which headers it reads, so they are found from the text.

#include "jit/compile/nvrtc_job.hpp"

namespace echelon::ECHELON_DETAIL {

/// Every file that an #include of the job could lead to, whatever the #if around it. Nothing if a
/// macro names a header, other than in one of the `toolkit` directories.
std::optional<std::vector<std::string>> scan_includes(const nvrtc_job& job,
                                                      const std::vector<std::string>& toolkit);

}  // namespace echelon::ECHELON_DETAIL
