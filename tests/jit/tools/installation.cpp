#define TEST_INTERNALS
#include "jit/tools/installation.hpp"

#include <dlfcn.h>

#include "support/jit.hpp"

namespace {

using ec::detail::find_toolkit_headers;
using paths = std::vector<std::string>;

fs::path install(const fs::path& include, int version) {
  save(include / "cuda_runtime_api.h", "#define CUDART_VERSION  " + std::to_string(version) + '\n');
  fs::create_directories(include / (version >= 13000 ? "cccl" : "cuda/std"));
  fs::create_directory(include / "crt");
  return include;
}

}  // namespace

TEST_CASE_METHOD(temporary_folder, "headers are found beside NVRTC in each layout") {
  const fs::path cuda12 = install(path / "12/include", 12090);
  CHECK(find_toolkit_headers(path / "12/lib64/libnvrtc.so", 12, {}).directories == paths{cuda12});
  const fs::path cuda13 = install(path / "13/targets/x86_64-linux/include", 13000);
  const paths both{cuda13 / "cccl", cuda13};
  CHECK(
      find_toolkit_headers(path / "13/targets/x86_64-linux/lib/libnvrtc.so", 13, {}).directories ==
      both);
#ifdef __x86_64__
  // conda keeps the library in the prefix's own lib.
  CHECK(find_toolkit_headers(path / "13/lib/libnvrtc.so", 13, {}).directories == both);
#endif
}

TEST_CASE_METHOD(temporary_folder, "a moved NVRTC takes only headers of its own major version") {
  install(path / "old/include", 12090);
  const fs::path right = install(path / "new/include", 13000);
  const fs::path library = path / "app/lib/libnvrtc.so";
  CHECK(find_toolkit_headers(library, 13, {path / "old", path / "new"}).directories.back() ==
        right);

  const auto missing = find_toolkit_headers(library, 13, {path / "old"});
  CHECK(missing.directories.empty());
  CHECK(missing.searched.front() == path / "app/include");
  CHECK(std::ranges::count(missing.searched, (path / "old/include (has CUDA 12)").string()) == 1);
}

TEST_CASE_METHOD(temporary_folder,
                 "pip's packages are put together, and a toolkit has what they lack") {
  const fs::path runtime = path / "nvidia/cuda_runtime/include";
  const fs::path library = path / "nvidia/cuda_nvrtc/lib/libnvrtc.so.12";
  save(runtime / "cuda_runtime_api.h", "#define CUDART_VERSION 12090\n");
  CHECK(find_toolkit_headers(library, 12, {}).missing ==
        paths{"nvidia-cuda-cccl-cu12", "nvidia-cuda-nvcc-cu12"});
  save(path / "nvidia/cuda_cccl/include/cuda/std/version", "");
  save(path / "nvidia/cuda_nvcc/include/crt/host_defines.h", "");
  CHECK(find_toolkit_headers(library, 12, {}).directories ==
        paths{path / "nvidia/cuda_cccl/include", runtime, path / "nvidia/cuda_nvcc/include"});

  // As PyTorch installs it.
  const fs::path own = path / "nvidia/cu13";
  save(own / "include/cuda_runtime_api.h", "#define CUDART_VERSION 13000\n");
  CHECK(find_toolkit_headers(own / "lib/libnvrtc.so.13", 13, {}).missing ==
        paths{"nvidia-cuda-cccl", "nvidia-cuda-crt"});
  install(path / "old/include", 12090);
  const fs::path whole = install(path / "home/include", 13020);
  const auto found =
      find_toolkit_headers(own / "lib/libnvrtc.so.13", 13, {path / "old", path / "home"});
  CHECK(found.directories == paths{whole / "cccl", own / "include", whole});
  CHECK(found.missing.empty());
}

TEST_CASE_METHOD(fresh_cache, "a header that the toolkit lacks names the folders and the package") {
  // Only one toolkit can be loaded, so the test changes what is known of it.
  auto& headers = const_cast<ec::detail::toolkit&>(ec::detail::loaded_toolkit()).headers;
  save(path / "include/cuda_runtime_api.h", "#define CUDART_VERSION 13000\n");
  const auto whole = std::exchange(headers, find_toolkit_headers(path / "lib/libnvrtc.so", 13, {}));
  CHECK_THROWS_WITH(ptx_of("#include <echelon/hierarchy.hpp>"),
                    says((path / "include").native(), "install nvidia-cuda-cccl"));
  headers = whole;
}

TEST_CASE("the libraries that belong to NVRTC come before the loader's choice") {
  ec::detail::toolkit found = ec::detail::loaded_toolkit();
  found.nvrtc.version = {12, 9};
  found.nvrtc.file = "/nvidia/cuda_nvrtc/lib/libnvrtc.so.12";
  using files = std::vector<fs::path>;
  CHECK(nvjitlink_places(found) == files{"/nvidia/cuda_nvrtc/lib/libnvJitLink.so.12",
                                         "/nvidia/nvjitlink/lib/libnvJitLink.so.12",
                                         "libnvJitLink.so.12"});
  CHECK(nvvm_places(found).at(1) == "/nvidia/cuda_nvcc/nvvm/lib64/libnvvm.so");
  for (const auto& [nvvm, folder] :
       {std::pair("/nvidia/cuda_nvcc/nvvm/lib64/libnvvm.so", "/nvidia/cuda_nvcc"),
        {"/nvidia/cu13/lib/libnvvm.so.4", "/nvidia/cu13"}}) {
    CHECK(std::ranges::count(ec::detail::libdevice_places(nvvm),
                             fs::path(folder) / "nvvm/libdevice/libdevice.10.bc") == 1);
  }
}

TEST_CASE_METHOD(temporary_folder, "a tool is the same one under another prefix and date") {
  const ec::detail::tool& own = ec::detail::loaded_toolkit().nvrtc;
  const fs::path moved = path / "libnvrtc-moved.so";
  fs::copy_file(own.file, moved);
  const auto identity_of = [&](void* library, const char* function) {
    return ec::detail::tool("NVRTC", own.version.first, own.version.second,
                            dlsym(library, function))
        .identity;
  };
  CHECK(identity_of(dlopen(moved.c_str(), RTLD_NOW), "nvrtcVersion") == own.identity);
  CHECK(identity_of(RTLD_DEFAULT, "nvJitLinkVersion") != own.identity);
}
