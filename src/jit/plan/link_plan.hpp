#pragma once

// What a link's inputs decide about it.

#include <echelon/jit/options.hpp>

#include "jit/plan/code.hpp"

namespace echelon::ECHELON_DETAIL {

struct link_plan {
  architecture target;
  jit::linker_options options;
  code_settings settings;
};

/// Throws for an input or an option that the linker cannot take, or would drop without a word. The
/// plan's options name the linker.
link_plan plan_link(const std::vector<built_code>& inputs, jit::linker_options options);

/// What may be wrong, if the link fails.
std::string link_advice(const std::vector<built_code>& inputs, const architecture& target);

/// What may be wrong, if nvJitLink does not take `input`.
std::string input_advice(const built_code& input, const architecture& target);

/// As in "input 2 (PTX)".
std::string input_name(const std::vector<built_code>& inputs, const built_code& input);

}  // namespace echelon::ECHELON_DETAIL
