#pragma once

// What a tool reports only as text. NVRTC has one status for every failure of a compile, and
// nvJitLink none for a fault between two inputs.

#include <echelon/linkage.hpp>
#include <string_view>

namespace echelon::ECHELON_DETAIL {

/// Whether NVRTC lacked a header.
bool misses_header(std::string_view log);

/// Whether a name that NVRTC was to look up is a variable's, and not its address.
bool names_a_value(std::string_view log);

/// Whether NVRTC names an error, and none of memory, of a file or of its own. It names none when a
/// signal stops it.
bool blames_source(std::string_view log);

/// Whether nvJitLink printed an error for a link that it reports as a success.
bool hides_link_error(std::string_view log);

}  // namespace echelon::ECHELON_DETAIL
