#pragma once

// The first step: from what a call asks for to a job.

#include "jit/plan/job.hpp"

namespace echelon::ECHELON_DETAIL {

struct compile_request {
  jit::code_type type = jit::code_type::cubin;
  std::vector<std::string> expressions{};
  /// Code to put after the source, which includes nothing, and a header of echelon's that it needs.
  std::string generated{};
  std::string generated_needs{};
  /// For errors, if more is compiled than just the program.
  std::string subject{};
  /// It is to be code that the driver can load for the device.
  bool runnable = false;
  /// `generated` is the entry point of one shape of a functor.
  bool is_shape = false;
  /// The lowest architecture that the code is for, and why.
  int least_architecture = 0;
  std::string least_because{};
  /// Its device is the default target. Null for the device in use.
  CUstream stream = nullptr;
  /// See `cpp_compile`.
  std::string released_expression{};
};

/// The program's options over the process's.
jit::program_options options_in_force(const program_text& text);

/// The year of the C++ that it is compiled as, such as 17.
int dialect_of(const program_text& text);

/// With `may_borrow`, the job may be good only for looking in shipped caches, and then has no key
/// of its own.
job resolve(const std::shared_ptr<const program_text>& text, const compile_request& request,
            bool may_borrow);

/// `options` are checked ones.
job resolve_link(const std::vector<built_code>& inputs, jit::linker_options options,
                 const call_settings& settings);

/// The same compile to optimised PTX, which shows the variables that are written.
step plain_step(const job& work);

}  // namespace echelon::ECHELON_DETAIL
