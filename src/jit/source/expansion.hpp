#pragma once

// The headers that a macro could name.

#include <map>

#include "jit/source/directives.hpp"

namespace echelon::ECHELON_DETAIL {

/// Every definition of each name, whatever the `#if` around it.
using macro_table = std::multimap<std::string, macro, std::less<>>;

/// Each quoted or angled name that `operand` could become. Nothing if that cannot be told. A plain
/// name with no definition gives none: it is undefined, or it is the toolkit's own.
std::optional<std::vector<header_reference>> expansions_of(std::string_view operand,
                                                           const macro_table& macros);

}  // namespace echelon::ECHELON_DETAIL
