#pragma once

#include <echelon/jit/options.hpp>

#include "jit/build/code.hpp"
#include "jit/support/compile_mode.hpp"

namespace echelon::ECHELON_DETAIL {

/// What a `program` was given, clean and checked.
struct program_text {
  std::string source;
  jit::program_options options;
  text_map headers{};
  /// Absolute, or empty if the source came as text.
  std::string file{};
  bool is_nvvm_ir = false;
};

struct compile_request {
  jit::code_type type = jit::code_type::cubin;
  std::vector<std::string> expressions{};
  /// Code to put after the source, which includes nothing, and a header of echelon's that it needs.
  std::string generated{};
  std::string generated_needs{};
  /// For errors, if more is compiled than just the program.
  std::string subject{};
  /// Relocatable code is linked, so that the driver can load it.
  bool runnable = false;
  bool precompile = false;
  /// The lowest architecture that the code is for, and why.
  int least_architecture = 0;
  std::string least_because{};
  /// Its device is the default target. Null for the device in use.
  CUstream stream = nullptr;
  /// Unless this is empty, release 0.1 asked for it in place of `expressions` and `generated`.
  std::string released_expression{};
  /// What `pinned` found. Unset, they are looked up when they are needed.
  std::optional<jit::program_options> options{};
  std::optional<architecture> device{};
  std::optional<call_settings> settings{};
};

/// The year of the C++ that it is compiled as, such as 17.
int dialect_of(const program_text& text);

/// The same request for another thread or time, when the default options, the cache's, the working
/// directory or the device in use may differ.
compile_request pinned(const program_text& text, compile_request request);

built_code compile(const program_text& text, const compile_request& request);

}  // namespace echelon::ECHELON_DETAIL
