#pragma once

// What can be read from code's own bytes. The driver takes no length, so it must see only whole
// code.

#include <echelon/jit/object_code.hpp>
#include <optional>

#include "jit/options/architecture.hpp"

namespace echelon::ECHELON_DETAIL {

struct image_facts {
  /// The symbols of the kernels, and the target. Only PTX and cubins tell.
  std::optional<std::vector<std::string>> kernels;
  std::optional<architecture> target;
  /// For PTX.
  std::string version;
};

/// Throws if `bytes` are not whole code of `type`.
image_facts inspect_image(jit::code_type type, std::string_view bytes);

/// The symbols that `name` stands for: itself, or each overload of that name.
std::vector<std::string> symbols_named(std::string_view name,
                                       const std::vector<std::string>& symbols);

std::string_view name_of(jit::code_type type);

}  // namespace echelon::ECHELON_DETAIL
