#pragma once

#include <echelon/jit/options.hpp>

#include "jit/build/code.hpp"

namespace echelon::ECHELON_DETAIL {

/// `options` are checked ones.
built_code link_inputs(const std::vector<built_code>& inputs, jit::linker_options options);

}  // namespace echelon::ECHELON_DETAIL
