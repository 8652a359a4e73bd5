#pragma once

#include <echelon/jit/error.hpp>
#include <echelon/jit/object_code.hpp>
#include <echelon/jit/options.hpp>

#include "jit/options/architecture.hpp"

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

/// Throws `link_error`, with what the log shows of a missing suffix.
[[noreturn]] inline void refuse_link(const std::string& summary, const std::string& log) {
  const std::string advice = suffix_advice(log);
  throw jit::link_error(advice.empty() ? summary : summary + '.' + advice, log);
}

}  // namespace echelon::ECHELON_DETAIL
