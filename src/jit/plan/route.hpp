#pragma once

#include "jit/plan/resolve.hpp"

namespace echelon::ECHELON_DETAIL {

/// What the compiler makes of a request, and what is done with that.
struct route {
  jit::program_options options;
  jit::code_type type;
  architecture target;
  code_settings how;
  std::optional<jit::linker_options> link{};
  /// The same as PTX is wanted too.
  bool serves_later_gpus = false;
};

/// Throws if no code that the tools can make would do.
route find_route(const program_text& text, const compile_request& request,
                 jit::program_options options);

/// Whether the options ask more than the driver does when it loads PTX.
bool needs_link(const jit::program_options& options);

}  // namespace echelon::ECHELON_DETAIL
