#pragma once

#include "jit/build/cached_compile.hpp"
#include "jit/toolkit/nvrtc.hpp"

namespace echelon::ECHELON_DETAIL {

/// With the likely cause. Nothing if NVRTC made code.
std::optional<jit::compile_error> find_failure(const compile_outcome& outcome,
                                               const settled_compile& wanted,
                                               const snapshot& taken);

/// Whether the same job would fail again, whatever the state of the machine.
bool is_fault_of_source(const compile_outcome& outcome);

}  // namespace echelon::ECHELON_DETAIL
