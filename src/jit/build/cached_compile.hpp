#pragma once

// From a program to a snapshot, its keys and, on a miss, a job.

#include "jit/build/compile.hpp"

namespace echelon::ECHELON_DETAIL {

/// A request whose options and output are settled.
struct settled_compile {
  const program_text& text;
  const compile_request& request;
  const jit::program_options& options;
  jit::code_type type;

  /// What NVRTC calls the source.
  [[nodiscard]] std::string name() const {
    return text.file.empty() ? options.name.value_or("program.cu") : text.file;
  }
  [[nodiscard]] bool has_line_information() const {
    return options.lineinfo == true || options.debug == true;
  }
};

/// Throws `compile_error`.
served compile_or_recall(const settled_compile& wanted);

}  // namespace echelon::ECHELON_DETAIL
