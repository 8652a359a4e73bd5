#pragma once

#include <functional>

#include "jit/build/compile.hpp"

namespace echelon::ECHELON_DETAIL {

/// Makes the code, or throws why there is none.
using code_maker = std::function<built_code()>;

/// Calls `finish` once, which throws nothing, on a thread of echelon's own. The options, the
/// working directory and the device are those of now. Where no worker could take the compile, or
/// the program is exiting, `finish` is called before this returns.
void compile_in_background(const program_text& text, const compile_request& request,
                           std::function<void(const code_maker&)> finish);

}  // namespace echelon::ECHELON_DETAIL
