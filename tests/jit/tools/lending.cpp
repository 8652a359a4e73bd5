// lending <plugin>: a template outlives a plugin that has added shapes to it.
#include <dlfcn.h>

#include <echelon/jit.hpp>
#include <iostream>

namespace jit = echelon::jit;

int main(int, char** argv) try {
  jit::set_cache_options({.enabled = false});
  const jit::program program(R"(template <class, int N> struct f {
    static_assert(N != 13, "unlucky");
    __device__ void operator()(auto) const {}
  };)",
                             {.arch = "sm_90"});
  const jit::kernel_template own = program.kernel_template("f");
  void* const plugin = dlopen(argv[1], RTLD_NOW);
  if (plugin == nullptr) throw std::runtime_error(dlerror());
  reinterpret_cast<void (*)(const jit::kernel_template<>&)>(dlsym(plugin, "add_shapes"))(own);
  dlclose(plugin);
  if (dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != nullptr)
    throw std::runtime_error("the plugin is still loaded");
  try {
    own.wait();
  } catch (const jit::compile_error& failure) {
    const jit::template_statistics counts = own.statistics();
    const bool is_right = failure.log().find("unlucky") != std::string::npos &&
                          counts.shapes == 3 && counts.failed == 1;
    return is_right && !own(jit::type<int>, 2).compile(echelon::block_dims(32)).bytes().empty() ? 0
                                                                                                : 1;
  }
  return 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
