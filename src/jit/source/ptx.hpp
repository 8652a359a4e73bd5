#pragma once

#include <vector>

#include "jit/support/artifact.hpp"

namespace echelon::ECHELON_DETAIL {

/// A variable in global or constant memory.
struct variable_facts {
  std::string symbol;
  std::size_t size;
  /// Device code cannot write it.
  bool is_constant;
  /// Only PTX tells.
  bool has_initializer = false;
};

/// The variable that `text` declares after its state space, as in `.align 4 .b8 name[2][8] = ...;`.
variable_facts declared_variable(std::string_view text, bool is_constant);

/// Whether the compiler made it up, as it does a vtable, or it is a constant of the toolkit's
/// or echelon's. Those are hundreds.
bool is_library_variable(std::string_view symbol);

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
  /// Those that it defines, but for the libraries'.
  std::vector<variable_facts> variables;
};

/// Takes a word, a string or one other character off `text`. Empty at the end.
std::string_view next_ptx_token(std::string_view& text);

ptx_facts read_ptx(std::string_view text);

}  // namespace echelon::ECHELON_DETAIL
