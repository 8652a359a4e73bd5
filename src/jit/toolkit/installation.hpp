#pragma once

// The NVRTC that is loaded, and the headers that belong to it.

#include <filesystem>
#include <string>
#include <vector>

#include "jit/options/architecture.hpp"
#include "jit/toolkit/library.hpp"

namespace echelon::ECHELON_DETAIL {

struct toolkit_headers {
  /// For the include path, CCCL's first. Empty if none were found.
  std::vector<std::string> directories;
  std::vector<std::string> searched;
};

/// Looks around `library`, the NVRTC of CUDA `major`, and then under each of `roots`.
toolkit_headers find_toolkit_headers(const std::filesystem::path& library, int major,
                                     const std::vector<std::filesystem::path>& roots);

struct toolkit {
  tool nvrtc;
  toolkit_headers headers;
  std::vector<int> architectures;
  /// Where else a toolkit may be, by the environment and by custom.
  std::vector<std::filesystem::path> roots{};

  /// Throws, with those that it supports, if NVRTC lacks `target`.
  void require_support(const architecture& target) const;
};

const toolkit& loaded_toolkit();

}  // namespace echelon::ECHELON_DETAIL
