#pragma once

// NVRTC makes a device variable of every constant that it sees, and the driver loads each one.

#include <string>

#include "jit/support/artifact.hpp"

namespace echelon::ECHELON_DETAIL {

/// The definitions of NVRTC's `ptx`, without the libraries' variables that nothing else in it
/// names. Those among the `lowered_names` stay.
std::string without_unused_constants(std::string_view ptx, const text_map& lowered_names);

/// C++ of which NVRTC makes PTX with these `definitions`, so that it only has to assemble them.
std::string as_inline_assembly(std::string_view definitions);

}  // namespace echelon::ECHELON_DETAIL
