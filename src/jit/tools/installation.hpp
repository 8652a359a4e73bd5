#pragma once

// The NVRTC that is loaded, and the headers and libraries that belong to it.

#include <filesystem>
#include <string>
#include <vector>

#include "jit/tools/library.hpp"

namespace echelon::ECHELON_DETAIL {

struct toolkit_headers {
  /// For the include path, CCCL's first. Empty if none were found.
  std::vector<std::string> directories;
  std::vector<std::string> searched;
  /// The packages of pip that have what was not found.
  std::vector<std::string> missing{};
};

/// As in `nvidia-cuda-cccl-cu12`, for `cuda-cccl`.
std::string pip_package(std::string_view name, int major);

/// Looks around `library`, the NVRTC of CUDA `major`, and then under each of `roots`. Pip has the
/// runtime's headers, CCCL and the compiler's apart, and may lack some, so each is looked for by
/// itself.
toolkit_headers find_toolkit_headers(const std::filesystem::path& library, int major,
                                     const std::vector<std::filesystem::path>& roots);

struct toolkit {
  tool nvrtc;
  toolkit_headers headers;
  std::vector<int> architectures;
  /// Where else a toolkit may be, by the environment and by custom.
  std::vector<std::filesystem::path> roots{};

  [[nodiscard]] bool supports(int architecture) const;
};

const toolkit& loaded_toolkit();

// The files to try, in order. What belongs to NVRTC comes first, and the loader's choice last.
std::vector<std::filesystem::path> nvjitlink_places(const toolkit& found);
std::vector<std::filesystem::path> nvvm_places(const toolkit& found);
std::vector<std::filesystem::path> libdevice_places(const std::filesystem::path& nvvm);

}  // namespace echelon::ECHELON_DETAIL
