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

/// The year of the C++ that they compile as, such as 17.
int dialect_of(const jit::program_options& options);

/// A program with the options in force and the headers that it had at one moment.
struct program_moment {
  std::shared_ptr<const program_text> text;
  jit::program_options options;
  fs::path directory;
  /// Null for NVVM IR.
  std::shared_ptr<const cpp_sources> sources;
};

/// Reads the headers, for requests with that `generated_needs`. With `may_borrow`, its jobs may be
/// good only for looking in shipped caches, and then have no key of their own.
program_moment take_moment(const std::shared_ptr<const program_text>& text,
                           const std::string& generated_needs, bool may_borrow);

job resolve(const program_moment& program, const compile_request& request);

/// `options` are checked ones.
job resolve_link(const std::vector<built_code>& inputs, jit::linker_options options,
                 const call_settings& settings);

/// The same compile to optimised PTX, which shows the variables that are written.
step plain_step(const job& work);

}  // namespace echelon::ECHELON_DETAIL
