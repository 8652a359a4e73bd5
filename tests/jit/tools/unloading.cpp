// unloading <plugin>: closes a plugin as its compiles start, and twice in mid-compile, which must
// leave nothing running. With SHARES_WORKERS, those ran on this program's threads.
#include <dlfcn.h>
#include <sys/wait.h>

#include <algorithm>
#include <iostream>

#include "workers.hpp"

#ifdef SHARES_WORKERS
#include <echelon/jit.hpp>
#endif

namespace {

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

bool has_one_thread() {
  return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task")) == 1;
}

}  // namespace

int main(int, char** argv) try {
  for (int round = 0; round < 12; ++round) {
    const bool waits = round >= 10;
    void* const plugin = dlopen(argv[1], RTLD_NOW);
    if (plugin == nullptr) throw std::runtime_error(dlerror());
    reinterpret_cast<void (*)(bool)>(dlsym(plugin, "compile_and_leave"))(waits);
    require(
        !waits || eventually([] { return std::ranges::count_if(workers_of(), is_compiling) == 2; }),
        "two workers should be compiling");
    dlclose(plugin);
    require(dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) == nullptr, "the plugin is still loaded");
    require(eventually(has_one_thread), "a thread is left");
    require(eventually([] { return workers_of().empty(); }), "a worker is left");

    const pid_t child = fork();
    if (child == 0) _exit(0);
    int status = -1;
    require(waitpid(child, &status, 0) == child && status == 0, "a fork fails afterwards");
  }
#ifdef SHARES_WORKERS
  require(echelon::jit::default_options().no_cache == true, "the plugin has its own echelon");
  echelon::jit::program("__global__ void k() {}").kernel_async("k").get();
#endif
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
