#pragma once

#include <echelon/jit/compile_owner.hpp>
#include <functional>

#include "jit/build/compile.hpp"

namespace echelon::ECHELON_DETAIL {

/// Makes the code, or throws why there is none.
using code_maker = std::function<built_code()>;

/// Calls `finish` once, which throws nothing, on a thread of echelon's own. The options, the
/// working directory and the device are those of now. Where no worker could take the compile, or
/// the program is exiting, `finish` is called before this returns.
void compile_in_background(const program_text& text, const compile_request& request,
                           compile_owner& owner, std::function<void(const code_maker&)> finish);

/// Starts the threads that a higher limit of workers allows for the compiles that wait.
void fit_background_threads();

}  // namespace echelon::ECHELON_DETAIL
