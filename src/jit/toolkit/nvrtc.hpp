#pragma once

#include <nvrtc.h>

#include <echelon/jit/object_code.hpp>
#include <echelon/jit/options.hpp>

#include "jit/source/sealed.hpp"
#include "jit/toolkit/library.hpp"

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
  /// What became of its worker, if that gave no answer.
  std::string loss{};
};

/// Whether the options need the program's own NVRTC: a precompiled header suits only the instance
/// that made it, and the table of times may go to the program's output.
bool stays_in_program(const jit::program_options& options);

placement place_of(const compile_job& job);

/// Calls NVRTC once, with `options` in place of the job's.
compile_outcome call_nvrtc(const library& nvrtc, const compile_job& job,
                           jit::program_options options);

}  // namespace echelon::ECHELON_DETAIL
