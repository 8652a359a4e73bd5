#pragma once

// How the numbers of a list convert to a kernel's parameters.

#include <echelon/linkage.hpp>
#include <string>
#include <string_view>

namespace echelon::ECHELON_DETAIL {

/// What `convert_numbers` takes for an argument that goes as it is.
inline constexpr std::string_view no_conversion = "--";

/// Its two characters for an argument of the type `from` and a parameter of the type `to`. No
/// floating-point number converts to an integer.
std::string conversion_of(std::string_view from, std::string_view to);

}  // namespace echelon::ECHELON_DETAIL
