#pragma once

#include "jit/options/table.hpp"

namespace echelon::ECHELON_DETAIL {

std::optional<bool> read_boolean(std::string_view text);

/// The one spelling of a field's value, or of the items that a list's value holds. Throws, with
/// `origin` and what was expected, for a value that the back end would refuse or misread.
std::vector<std::string> checked_values(const option& field, stage in, std::string_view value,
                                        const std::string& origin);

}  // namespace echelon::ECHELON_DETAIL
