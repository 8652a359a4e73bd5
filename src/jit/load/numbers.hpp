#pragma once

// What each launch does to the values of a list: it converts numbers and checks addresses.

#include <echelon/linkage.hpp>
#include <string>
#include <string_view>

namespace echelon::ECHELON_DETAIL {

/// What `convert_numbers` takes for an argument that goes as it is.
inline constexpr std::string_view no_conversion = "--";

/// Its two characters for an argument of the type `from` and a parameter of the type `to`. No
/// floating-point number converts to an integer.
std::string conversion_of(std::string_view from, std::string_view to);

/// The same for a pointer, whose address must be a multiple of `bytes`.
std::string aligned_to(std::size_t bytes);

}  // namespace echelon::ECHELON_DETAIL
