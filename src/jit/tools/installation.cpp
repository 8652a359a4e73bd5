#include "jit/tools/installation.hpp"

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

/// Pip's CUDA 12 has a folder for each package. None if NVRTC is not from there.
std::vector<fs::path> sibling_package(const fs::path& nvrtc, const char* name) {
  const fs::path own = nvrtc.parent_path().parent_path();
  if (own.filename() != "cuda_nvrtc") return {};
  return {own.parent_path() / name};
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

std::string pip_package(std::string_view name, int major) {
  return concat("nvidia-", name, major < 13 ? concat("-cu", major) : "");
}

toolkit_headers find_toolkit_headers(const fs::path& library, int major,
                                     const std::vector<fs::path>& roots) {
  std::vector<fs::path> prefixes{library.parent_path().parent_path()};
  for (const char* package : {"cuda_runtime", "cuda_cccl", "cuda_nvcc"})
    std::ranges::copy(sibling_package(library, package), std::back_inserter(prefixes));
  prefixes.insert(prefixes.end(), roots.begin(), roots.end());

  toolkit_headers result;
  fs::path runtime;
  fs::path cccl;
  fs::path compiler;
  for (const fs::path& prefix : prefixes) {
    for (const char* below : {"include", target_headers}) {
      if (!runtime.empty() && !cccl.empty() && !compiler.empty()) break;
      const fs::path directory = prefix / below;
      const std::optional<int> version = version_in(directory);
      const bool is_other = version && version != major;
      result.searched.push_back(
          concat(directory.string(), is_other ? concat(" (has CUDA ", *version, ')') : ""));
      if (is_other) continue;
      const auto has = [&](const char* folder) {
        std::error_code barred;
        return fs::is_directory(directory / folder, barred);
      };
      if (runtime.empty() && version) runtime = directory;
      // CUDA 13 moved CCCL into a folder of its own.
      if (cccl.empty()) cccl = has("cccl") ? directory / "cccl" : has("cuda/std") ? directory : "";
      if (compiler.empty() && has("crt")) compiler = directory;
    }
  }
  for (const auto& [directory, package] : {std::pair(cccl, "cuda-cccl"),
                                           {runtime, "cuda-runtime"},
                                           {compiler, major < 13 ? "cuda-nvcc" : "cuda-crt"}}) {
    if (directory.empty())
      result.missing.push_back(pip_package(package, major));
    else if (std::ranges::count(result.directories, directory.native()) == 0)
      result.directories.push_back(directory);
  }
  return result;
}

std::vector<fs::path> nvjitlink_places(const toolkit& found) {
  const std::string name = concat("libnvJitLink.so.", found.nvrtc.version.first);
  std::vector<fs::path> files{found.nvrtc.file.parent_path() / name};
  for (const fs::path& package : sibling_package(found.nvrtc.file, "nvjitlink"))
    files.push_back(package / "lib" / name);
  files.emplace_back(name);
  return files;
}

std::vector<fs::path> nvvm_places(const toolkit& found) {
  constexpr const char* name = "libnvvm.so.4";
  const fs::path beside = found.nvrtc.file.parent_path();
  std::vector<fs::path> files{beside / name};
  for (const fs::path& package : sibling_package(found.nvrtc.file, "cuda_nvcc"))
    files.push_back(package / "nvvm/lib64/libnvvm.so");
  std::vector<fs::path> roots{beside.parent_path(),
                              beside.parent_path().parent_path().parent_path()};
  roots.insert(roots.end(), found.roots.begin(), found.roots.end());
  for (const fs::path& root : roots) files.push_back(root / "nvvm/lib64" / name);
  files.emplace_back(name);
  return files;
}

std::vector<fs::path> libdevice_places(const fs::path& nvvm) {
  std::vector<fs::path> files;
  // The last two are those of pip's CUDA 13 and of Debian.
  for (const char* folder :
       {"", "../libdevice", "../nvvm/libdevice", "../nvidia-cuda-toolkit/libdevice"})
    files.push_back((nvvm.parent_path() / folder / "libdevice.10.bc").lexically_normal());
  return files;
}

bool toolkit::supports(int architecture) const {
  return std::ranges::count(architectures, architecture) > 0;
}

ECHELON_JOINED const toolkit& loaded_toolkit() {
  static const lasting<toolkit> found(inspect_toolkit());
  return *found;
}

}  // namespace echelon::ECHELON_DETAIL
