#pragma once

#include <echelon/jit/object_code.hpp>
#include <echelon/jit/options.hpp>

#include "jit/support/artifact.hpp"
#include "jit/toolkit/library.hpp"

namespace echelon::ECHELON_DETAIL {

/// One link, as a plain value.
struct link_job {
  struct input {
    jit::code_type type;
    std::string bytes;
    /// For messages.
    std::string name;
    std::string advice;
  };

  std::vector<input> inputs;
  jit::linker_options options;
  /// Ends the first line of an error.
  std::string advice;
};

/// Throws `link_error`.
artifact call_nvjitlink(const link_job& job);

const tool& loaded_linker();

}  // namespace echelon::ECHELON_DETAIL
