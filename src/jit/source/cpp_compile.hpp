#pragma once

#include <echelon/jit/object_code.hpp>

#include "jit/source/program_text.hpp"
#include "jit/source/snapshot.hpp"

namespace echelon::ECHELON_DETAIL {

/// A program's C++ and all that it can include, as they were at one moment.
struct cpp_sources {
  /// The snapshot refers to it.
  std::shared_ptr<const program_text> text;
  snapshot taken{};
  /// What NVRTC is to call each file: its own name, or one of `other_names`.
  std::vector<std::string_view> names{};
  std::deque<std::string> other_names{};
  /// For each scan of the toolkit that went into it, its key in a shipped cache and its key here.
  std::vector<std::pair<std::string, std::string>> scans{};
  /// A scan was a shipped cache's, of another machine's toolkit, so this serves only to look there.
  bool is_borrowed = false;

  [[nodiscard]] const std::string& name() const { return taken.files.front().name; }
};

/// One compile of C++, with nothing left to decide.
struct cpp_compile {
  std::shared_ptr<const cpp_sources> sources;
  jit::program_options options;
  jit::code_type type;
  std::vector<std::string> expressions;
  /// Follows the source.
  std::string generated;
  /// For errors.
  std::string subject;
  /// Whether compiles that differ only after their includes are to share a precompiled header.
  bool precompiles;
  /// Unless this is empty, release 0.1 asked for it in place of `expressions` and `generated`.
  std::string released_expression;

  /// Whether the user's own code or macros have `word`.
  [[nodiscard]] bool uses(std::string_view word) const;
};

inline bool has_line_information(const jit::program_options& options) {
  return options.lineinfo == true || options.debug == true;
}

}  // namespace echelon::ECHELON_DETAIL
