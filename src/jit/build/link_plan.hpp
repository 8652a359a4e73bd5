#pragma once

// What a link's inputs decide about it.

#include "jit/build/code.hpp"
#include "jit/toolkit/nvjitlink.hpp"

namespace echelon::ECHELON_DETAIL {

struct link_plan {
  architecture target;
  jit::linker_options options;
  code_settings settings;
  /// What may be wrong, if the link fails.
  std::string advice;
};

/// Throws for an input or an option that nvJitLink would drop without a word.
link_plan plan_link(const std::vector<built_code>& inputs, jit::linker_options options);

/// What may be wrong, if nvJitLink does not take `input`.
std::string input_advice(const built_code& input, const architecture& target);

/// As in "input 2 (PTX)".
std::string input_name(const std::vector<built_code>& inputs, const built_code& input);

}  // namespace echelon::ECHELON_DETAIL
