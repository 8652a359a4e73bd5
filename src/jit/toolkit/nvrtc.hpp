#pragma once

#include <nvrtc.h>

#include <echelon/jit/object_code.hpp>
#include <echelon/jit/options.hpp>

#include "jit/source/sealed.hpp"

namespace echelon::ECHELON_DETAIL {

/// One compile, with nothing left to decide. It is a plain value, which refers to nothing in this
/// process.
struct compile_job {
  sealed_source text;
  jit::program_options options;
  std::vector<std::string> expressions;
  jit::code_type type;
  /// Jobs that have the same one differ only after their includes, and share a precompiled header.
  /// Empty for none.
  std::string header_key;
};

struct compile_outcome {
  /// Its log is set after a failure too.
  artifact made;
  nvrtcResult status;
  /// What became of a precompiled header that was asked for.
  enum class header : unsigned char {
    unknown,
    prevented,
    outgrew_heap
  } precompiled = header::unknown;
};

/// Calls NVRTC once, with `options` in place of the job's.
compile_outcome call_nvrtc(const compile_job& job, const jit::program_options& options);

}  // namespace echelon::ECHELON_DETAIL
