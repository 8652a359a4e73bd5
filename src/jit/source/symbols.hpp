#pragma once

// Symbols as their source names them.

#include "jit/source/image.hpp"

namespace echelon::ECHELON_DETAIL {

/// The first few, for an error.
std::string listing(std::vector<std::string> symbols);

/// As in `physics::dt`. Unlike its symbol, it is the same in every compile of a source.
std::string variable_name(const std::string& symbol);

/// The variable with that symbol or `variable_name`, or null.
const variable_facts* find_variable(const image_facts& facts, std::string_view name);

/// How many have that `variable_name`.
size_t count_variables(const image_facts& facts, const std::string& name);

}  // namespace echelon::ECHELON_DETAIL
