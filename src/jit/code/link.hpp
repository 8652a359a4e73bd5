#pragma once

#include <echelon/jit/link.hpp>

#include "jit/options/settings.hpp"

namespace echelon::ECHELON_DETAIL {

/// The options of a compile that a link has too, and that mean the same there.
settings link_settings_from(const settings& compile);

jit::object_code link_inputs(const std::vector<jit::object_code>& inputs, settings options);

}  // namespace echelon::ECHELON_DETAIL
