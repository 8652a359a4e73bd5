#pragma once

#include "jit/source/cpp_compile.hpp"
#include "jit/tools/worker/pool.hpp"

namespace echelon::ECHELON_DETAIL {

/// Has NVRTC compile the very bytes of the snapshot. Throws `compile_error`, or `refused_source`.
artifact run_tool(const cpp_compile& wanted, const run_site& site);

}  // namespace echelon::ECHELON_DETAIL
