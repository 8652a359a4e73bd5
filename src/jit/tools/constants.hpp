#pragma once

// PTX does not show `const`, so NVRTC is asked in a compile of its own.

#include "jit/tools/nvrtc.hpp"

namespace echelon::ECHELON_DETAIL {

/// Those of the `symbols` that the source of `call` declares `const`, and that have no `mutable`
/// member. One that is inside a function has no name to ask by.
std::vector<std::string> find_constants(nvrtc_call call, std::vector<std::string> symbols,
                                        const run_site& site);

}  // namespace echelon::ECHELON_DETAIL
