// A process for processes.cpp to start. It compiles with the settings of its environment, and says
// how that went. Given an argument, it is killed before the entry that it has written is in place.
#include <fcntl.h>

#include <csignal>
#include <cstdio>
#include <echelon/jit.hpp>

static bool dies = false;

extern "C" int rename(const char* from,
                      const char* to) noexcept {  // NOLINT(*-inconsistent-declaration-*)
  if (dies) std::raise(SIGKILL);
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int main(int argc, char**) try {
  namespace jit = echelon::jit;
  dies = argc > 1;
  const jit::object_code code =
      jit::program("template <class T> __global__ void k(T* x) { *x = VALUE; }")
          .compile(jit::code_type::cubin, {"k<size_t>"});
  std::printf("%s %s\n", code.from_cache() ? "hit" : "built",
              code.lowered_name("k<size_t>").c_str());
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
