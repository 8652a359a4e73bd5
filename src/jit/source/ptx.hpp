#pragma once

#include <vector>

#include "jit/support/artifact.hpp"

namespace echelon::ECHELON_DETAIL {

/// What the directives of PTX say. A part that they lack is empty.
struct ptx_facts {
  std::string version;
  std::string target;
  /// The kernels that it defines, and not those that it only declares.
  std::vector<std::string> kernels;
  /// See `artifact`.
  text_map parameter_forms;
  /// The functions and variables that it defines as `.visible`.
  std::vector<std::string> definitions;
};

ptx_facts read_ptx(std::string_view text);

}  // namespace echelon::ECHELON_DETAIL
