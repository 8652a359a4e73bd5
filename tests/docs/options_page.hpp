#pragma once

#include <string>

#include "jit/options/table.hpp"

/// The Markdown table of one struct of options.
std::string options_markdown(echelon::detail::stage in);
