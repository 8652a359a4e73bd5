#pragma once

#include "jit/support/artifact.hpp"
#include "jit/tools/library.hpp"
#include "jit/tools/link_job.hpp"

namespace echelon::ECHELON_DETAIL {

/// Throws, naming the field, for an option that `tool`, the driver's linker, cannot apply.
void require_driver_options(jit::linker_options options, std::string_view tool);

/// Links in the current context, or else in the one that the runtime starts. Throws `link_error`.
artifact call_driver_linker(const link_job& job);

/// Throws `cuda_error` if there is no driver or no device.
tool loaded_driver_linker();

}  // namespace echelon::ECHELON_DETAIL
