#pragma once

#include <echelon/jit/error.hpp>
#include <echelon/jit/object_code.hpp>
#include <echelon/jit/options.hpp>

#include "jit/support/artifact.hpp"
#include "jit/tools/library.hpp"

namespace echelon::ECHELON_DETAIL {

/// One link, as a plain value.
struct link_job {
  struct input {
    jit::code_type type;
    std::shared_ptr<const artifact> code;
    /// See `artifact::parameter_forms`.
    text_map forms;
    /// For messages.
    std::string name;
    std::string advice;
  };

  std::vector<input> inputs;
  jit::linker_options options;
  /// Ends the first line of an error.
  std::string advice;
  /// An input does not show whether it is relocatable, as a compressed fatbin does not.
  bool has_opaque_input;
};

/// The one that the options name.
tool linker_for(const jit::linker_options& options);

/// Runs that linker. Throws `link_error`.
artifact run_tool(const link_job& job, const run_site& site);

/// Throws `link_error`, with what the log shows of a missing suffix.
[[noreturn]] void refuse_link(const std::string& summary, const std::string& log);

}  // namespace echelon::ECHELON_DETAIL
