#pragma once

#include <nvrtc.h>

#include <echelon/jit/object_code.hpp>
#include <echelon/jit/options.hpp>

#include "jit/source/ptx.hpp"
#include "jit/source/sealed.hpp"
#include "jit/tools/library.hpp"

namespace echelon::ECHELON_DETAIL {

/// What NVRTC is given.
struct nvrtc_call {
  sealed_source text;
  jit::program_options options;
  std::vector<std::string> expressions;
  jit::code_type type;
  /// Calls that have the same one differ only after their includes, and share a precompiled header.
  /// Empty for none.
  std::string header_key;
  /// A cubin is to be without the libraries' constants that nothing uses.
  bool drops_constants = false;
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
  /// Those of its PTX.
  std::vector<variable_facts> variables{};
};

/// Whether the options need the program's own NVRTC: a precompiled header suits only the instance
/// that made it, and the table of times may go to the program's output.
bool stays_in_program(const jit::program_options& options);

placement place_of(const nvrtc_call& call);

/// Compiles once, with `options` in place of the call's.
compile_outcome call_nvrtc(const library& nvrtc, const nvrtc_call& call,
                           jit::program_options options);

}  // namespace echelon::ECHELON_DETAIL
