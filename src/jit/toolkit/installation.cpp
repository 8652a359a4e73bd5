#include "jit/toolkit/installation.hpp"

#include <algorithm>
#include <cstdlib>
#include <echelon/error.hpp>
#include <echelon/jit/check.hpp>
#include <fstream>

#include "jit/support/files.hpp"
#include "support/joined.hpp"
#include "support/lasting.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

#ifdef __aarch64__
constexpr const char* target_headers = "targets/sbsa-linux/include";
#else
constexpr const char* target_headers = "targets/x86_64-linux/include";
#endif

/// The major version of the CUDA whose headers these are.
std::optional<int> version_in(const fs::path& directory) {
  std::ifstream header(directory / "cuda_runtime_api.h");
  for (std::string line; std::getline(header, line);) {
    if (std::string_view rest = line; consume(rest, "#define CUDART_VERSION"))
      return read_number<int>(trim(rest)).value_or(0) / 1000;
  }
  return {};
}

toolkit inspect_toolkit() {
  int major = 0;
  int minor = 0;
  int count = 0;
  ECHELON_TRY(nvrtcVersion(&major, &minor));
  ECHELON_TRY(nvrtcGetNumSupportedArchs(&count));
  // A text of the library's own, since a function's address can be a stub in the program.
  toolkit found{{"NVRTC", major, minor, nvrtcGetErrorString(NVRTC_SUCCESS)},
                {},
                std::vector<int>(static_cast<std::size_t>(count))};
  ECHELON_TRY(nvrtcGetSupportedArchs(found.architectures.data()));

  found.nvrtc.companion =
      found.nvrtc.file.parent_path() / concat("libnvrtc-builtins.so.", major, '.', minor);

  std::vector<fs::path>& roots = found.roots;
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    if (const char* root = std::getenv(name); root != nullptr && *root != '\0')
      roots.push_back(fs::absolute(root));
  }
  roots.insert(roots.end(), {concat("/usr/local/cuda-", major, '.', minor), "/usr/local/cuda",
                             "/opt/cuda", "/usr"});
  found.headers = find_toolkit_headers(found.nvrtc.file, major, roots);
  return found;
}

}  // namespace

toolkit_headers find_toolkit_headers(const fs::path& library, int major,
                                     const std::vector<fs::path>& roots) {
  std::vector<fs::path> prefixes{library.parent_path().parent_path()};
  prefixes.insert(prefixes.end(), roots.begin(), roots.end());
  toolkit_headers result;
  for (const fs::path& prefix : prefixes) {
    for (const char* below : {"include", target_headers}) {
      const fs::path directory = prefix / below;
      const std::optional<int> version = version_in(directory);
      result.searched.push_back(
          concat(directory.string(),
                 version && version != major ? concat(" (has CUDA ", *version, ')') : ""));
      if (version != major) continue;
      // CUDA 13 moved CCCL into a folder of its own.
      if (fs::is_directory(directory / "cccl")) result.directories.push_back(directory / "cccl");
      result.directories.push_back(directory);
      return result;
    }
  }
  return result;
}

void toolkit::require_support(const architecture& target) const {
  if (std::ranges::find(architectures, target.number) == architectures.end()) {
    throw error(concat(nvrtc.name, " cannot compile for ", target.name(), ". It supports sm_",
                       join(architectures, ", sm_")));
  }
}

ECHELON_JOINED const toolkit& loaded_toolkit() {
  static const lasting<toolkit> found(inspect_toolkit());
  return *found;
}

}  // namespace echelon::ECHELON_DETAIL
