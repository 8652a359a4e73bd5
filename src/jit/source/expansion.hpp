#pragma once

// The headers that a macro could name.

#include <map>
#include <set>

#include "jit/source/directives.hpp"

namespace echelon::ECHELON_DETAIL {

/// Every definition of each name, whatever the `#if` around it.
using macro_table = std::multimap<std::string, macro, std::less<>>;

inline constexpr int most_definitions = 500;

struct expansions {
  /// Each quoted or angled name that an operand could become.
  std::vector<header_reference> names{};
  /// The words whose definitions decide that.
  std::set<std::string> words{};
  /// False if the names cannot be told, as when that takes over `most_definitions`.
  bool is_whole = false;
  bool is_past_limit = false;
};

/// A plain name with no definition gives none: it is undefined, or it is the toolkit's own.
expansions expansions_of(std::string_view operand, const macro_table& macros);

}  // namespace echelon::ECHELON_DETAIL
