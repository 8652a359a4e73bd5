#pragma once

#include "jit/source/ptx.hpp"

namespace echelon::ECHELON_DETAIL {

/// The symbols of the `variables` that the code of `ptx` may write. No compiler or linker says, and
/// neither PTX nor a cubin tells a `const` table from a counter, so this follows each address, also
/// into calls. One that reaches anything but a load counts as written.
std::vector<std::string> written_variables(std::string_view ptx,
                                           const std::vector<variable_facts>& variables);

}  // namespace echelon::ECHELON_DETAIL
