#pragma once

#include "jit/source/ptx.hpp"

namespace echelon::ECHELON_DETAIL {

/// Sets the `written_variables` and `reached_variables` of `made`. No compiler or linker says what
/// is written, so this follows each address through `ptx`, also into calls. One that reaches
/// anything but a load counts as written.
void survey_variables(std::string_view ptx, const ptx_facts& facts, artifact& made);

}  // namespace echelon::ECHELON_DETAIL
