#pragma once

#include <echelon/linkage.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace echelon::ECHELON_DETAIL {

using text_map = std::map<std::string, std::string, std::less<>>;

/// What a compile or a link made.
struct artifact {
  std::string bytes;
  std::string log{};
  text_map lowered_names{};
  /// For each `extern "C"` kernel whose PTX was seen, a letter for each parameter: `s` for a struct
  /// and `n` for a number or a pointer. Neither its symbol nor a cubin tells.
  text_map parameter_forms{};
  /// The symbols of the variables that device code may write, if its PTX was seen.
  std::optional<std::vector<std::string>> written_variables{};
  /// For each kernel whose PTX was seen, the symbols of the variables that it can reach, with
  /// spaces between. Empty if there are no variables.
  text_map reached_variables{};
};

}  // namespace echelon::ECHELON_DETAIL
