#pragma once

#include <echelon/jit/options.hpp>

#include "jit/support/artifact.hpp"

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

}  // namespace echelon::ECHELON_DETAIL
