#pragma once

#include "jit/options/settings.hpp"

namespace echelon::ECHELON_DETAIL {

settings from_pairs(stage in, const std::vector<std::pair<std::string, std::string>>& pairs);

settings from_flags(stage in, std::string_view flags);

/// Moves the flags in `extra_flags` that echelon knows to their fields, so that defaults and the
/// cache see them. Throws, naming both, if one contradicts its field.
settings fold_extra_flags(const settings& given);

}  // namespace echelon::ECHELON_DETAIL
