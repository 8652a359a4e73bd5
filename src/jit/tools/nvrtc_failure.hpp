#pragma once

#include <echelon/jit/error.hpp>

#include "jit/source/cpp_compile.hpp"
#include "jit/tools/nvrtc.hpp"

namespace echelon::ECHELON_DETAIL {

/// The compiler refuses a source, as it always will, whatever the state of the machine.
class refused_source : public jit::compile_error {
 public:
  using compile_error::compile_error;
};

/// Throws `compile_error`, with the likely cause, unless NVRTC made code.
void require_code(const compile_outcome& outcome, const cpp_compile& wanted);

}  // namespace echelon::ECHELON_DETAIL
