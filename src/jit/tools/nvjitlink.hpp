#pragma once

// nvJitLink is loaded at its first use, so that a program builds and starts without it.

#include "jit/support/artifact.hpp"
#include "jit/tools/library.hpp"
#include "jit/tools/link_job.hpp"

namespace echelon::ECHELON_DETAIL {

/// The `nvJitLinkInputType` for code that can be linked.
int nvjitlink_input(jit::code_type type);

/// Throws `link_error`.
artifact call_nvjitlink(const link_job& job, const run_site& site);

bool has_nvjitlink();

/// Throws, with where it was looked for, if it is not installed.
const tool& loaded_nvjitlink();

}  // namespace echelon::ECHELON_DETAIL
