#pragma once

// What can be read from code's own bytes. The driver takes no length, so it must see only whole
// code.

#include <echelon/jit/object_code.hpp>
#include <optional>
#include <span>

#include "jit/options/architecture.hpp"
#include "jit/source/ptx.hpp"

namespace echelon::ECHELON_DETAIL {

struct image_facts {
  /// The symbols of the kernels, and the target. Only PTX and cubins tell.
  std::optional<std::vector<std::string>> kernels{};
  std::optional<architecture> target{};
  /// For PTX.
  std::string version{};
  text_map parameter_forms{};
  /// The functions and variables of PTX or a cubin that no other input of a link may define.
  std::vector<std::string> definitions{};
  /// Those that PTX or a cubin defines, but for the libraries'.
  std::vector<variable_facts> variables{};

  bool has_ir = false;
  bool is_only_ir = false;
  /// The architectures of its LTO-IR, where they can be read.
  std::vector<int> ir_for{};
  /// Whether it is not relocatable, or for which architectures a fatbin is not.
  bool is_finished = false;
  std::vector<int> finished_for{};
};

/// Throws if `bytes` are not whole code of `type`.
image_facts inspect_image(jit::code_type type, std::string_view bytes);

/// The form in which two names are compared.
std::string without_spaces(std::string_view name);

/// The symbols that `name` stands for: itself, or each overload of that name.
std::vector<std::string> symbols_named(std::string_view name, std::span<const std::string> symbols);

std::string_view name_of(jit::code_type type);

}  // namespace echelon::ECHELON_DETAIL
