#pragma once

#include "jit/options/fields.hpp"

namespace echelon::ECHELON_DETAIL {

template <class Options>
Options from_pairs(const std::vector<std::pair<std::string, std::string>>& pairs);

template <class Options>
Options from_flags(std::string_view flags);

/// Checks `given`, and moves the flags in `extra_flags` that echelon knows to their fields, so that
/// defaults and the cache see them. Throws, naming both, if one contradicts its field.
template <class Options>
Options checked(const Options& given);

}  // namespace echelon::ECHELON_DETAIL
