// A process for processes.cpp to start. It compiles with the settings of its environment, and says
// how that went. Given an argument, it is killed when it has written a part of the entry.
#include <sys/resource.h>

#include <cstdio>
#include <echelon/jit.hpp>

int main(int argc, char**) try {
  namespace jit = echelon::jit;
  const rlimit no_core{0, 0};
  const rlimit small_files{600, 600};
  if (argc > 1) {
    setrlimit(RLIMIT_CORE, &no_core);
    setrlimit(RLIMIT_FSIZE, &small_files);
  }
  const jit::object_code code =
      jit::program("template <class T> __global__ void k(T* x) { *x = VALUE; }")
          .compile(jit::code_type::cubin, {"k<size_t>"});
  std::printf("%s %s\n", code.from_cache() ? "hit" : "built",
              code.lowered_name("k<size_t>").c_str());
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
