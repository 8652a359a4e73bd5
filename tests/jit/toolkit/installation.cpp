#define TEST_INTERNALS
#include "jit/toolkit/installation.hpp"

#include <dlfcn.h>

#include "support/jit.hpp"

namespace {

using ec::detail::find_toolkit_headers;
using paths = std::vector<std::string>;

fs::path install(const fs::path& include, int version) {
  save(include / "cuda_runtime_api.h", "#define CUDART_VERSION  " + std::to_string(version) + '\n');
  if (version >= 13000) fs::create_directory(include / "cccl");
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
