#pragma once

// libNVVM is loaded at its first use, so that a program builds and starts without it.

#include <echelon/jit/options.hpp>

#include "jit/support/artifact.hpp"
#include "jit/tools/library.hpp"

namespace echelon::ECHELON_DETAIL {

struct nvvm_toolkit {
  tool nvvm;
  /// The bitcode of CUDA's mathematical functions, and its digest. Empty if it was not found.
  std::string libdevice;
  std::string libdevice_digest;
};

/// Throws, with where it was looked for, if it is not installed.
const nvvm_toolkit& loaded_nvvm();

/// One compile of NVVM IR, as a plain value.
struct nvvm_job {
  std::string name;
  std::string ir;
  jit::program_options options;
};

/// Gives LTO-IR with `link_time_optimization`, and else PTX. Throws `compile_error`.
artifact run_tool(const nvvm_job& job, const run_site& site);

}  // namespace echelon::ECHELON_DETAIL
