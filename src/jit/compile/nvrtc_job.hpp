#pragma once

#include <echelon/jit/object_code.hpp>

#include "jit/cache/artifact.hpp"

namespace echelon::ECHELON_DETAIL {

using header_texts = std::map<std::string, std::string, std::less<>>;

/// One call of NVRTC, with nothing left to decide.
struct nvrtc_job {
  std::string name;
  std::string source;
  /// Follows the source. It includes nothing.
  std::string generated;
  header_texts headers;
  std::vector<std::string> flags;
  std::vector<std::string> expressions;
  jit::code_type type;

  /// Where it searches, in order. `flags` say the same.
  std::vector<std::string> user_directories;
  bool may_read_files;
  /// What an error calls this compile.
  std::string subject;

  /// A digest of all but `generated`, `expressions` and `type`: what a precompiled header rests on.
  [[nodiscard]] std::string prefix_key() const;
  [[nodiscard]] std::string key() const;
};

/// Throws `compile_error`. With `traced`, finds out what the result depends on.
artifact run_nvrtc(const nvrtc_job& job, bool traced,
                   const std::vector<std::string>& more_flags = {});

}  // namespace echelon::ECHELON_DETAIL
