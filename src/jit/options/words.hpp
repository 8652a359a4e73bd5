#pragma once

#include <echelon/linkage.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace echelon::ECHELON_DETAIL {

/// Splits a flag string as a shell would, but expands nothing. It may come from a saved file or a
/// web page: a byte-order mark, CRLF, continued lines and no-break spaces change nothing.
std::vector<std::string> split_words(std::string_view text);

}  // namespace echelon::ECHELON_DETAIL
