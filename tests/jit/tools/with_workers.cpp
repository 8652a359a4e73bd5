// with_workers exit | wait | barred | noexec: a program that ends with compiles pending, waits to
// be killed, may start no process, or must ask for memory that it can run.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <echelon/jit.hpp>
#include <iostream>

#include "workers.hpp"

namespace jit = echelon::jit;

namespace {

struct last_user {
  std::vector<std::shared_future<jit::object_code>> pending;

  ~last_user() {  // NOLINT(bugprone-exception-escape): the test fails either way
    for (const auto& future : pending) {
      try {
        future.get();
      } catch (const echelon::error& failure) {
        std::cout << failure.what() << '\n';
      }
    }
  }
} older_than_echelon;

void apply(std::vector<sock_filter> steps) {
  const sock_fprog filter{static_cast<unsigned short>(steps.size()), steps.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
    throw std::runtime_error("there is no seccomp");
}

void bar_processes() {
  apply({BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_execve, 0, 1),
         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)});
}

/// Refuses `MFD_EXEC` with `EACCES`, as `vm.memfd_noexec=2` does. Only a program that asks for it,
/// and so has workers under `vm.memfd_noexec=1`, notices.
void refuse_executable_memory() {
  apply({BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_memfd_create, 0, 3),
         BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[1])),
         BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, 0x10, 0, 1),
         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)});
}

void compile_without_processes() {
  bar_processes();
  std::vector<std::shared_future<jit::kernel<>>> futures;
  const jit::program program("template <int> __global__ void k(float*, float*) {}");
  for (const char* name : {"k<1>", "k<2>", "k<3>"}) futures.push_back(program.kernel_async(name));
  for (const auto& future : futures) future.get();
  (void)jit::program("__global__ void k(float*) {}", {.restrict = true}).kernel("k");
  std::cout << "built " << jit::get_cache_statistics().builds << '\n';
  (void)program.kernel("k<4>");
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view what = argc > 1 ? argv[1] : "";
  jit::set_default_options({.arch = "sm_90"});
  jit::set_workers(2);
  if (what == "barred") compile_without_processes();
  if (what == "noexec") {
    refuse_executable_memory();
    jit::program("__global__ void k() {}").kernel_async("k").get();
    return 0;
  }

  const auto endless = jit::program(endless_source()).specialize("f");
  for (int threads = 1; threads <= 8; ++threads)
    older_than_echelon.pending.push_back(endless.compile_async(echelon::block_dims(threads)));
  static const jit::kernel_template kept = jit::program(endless_source(1)).kernel_template("f");
  (void)kept().compile_async(echelon::block_dims(32));
  if (!eventually([] { return std::ranges::count_if(workers_of(), is_compiling) == 2; })) return 1;
  std::cout << getpid() << std::endl;  // NOLINT(performance-avoid-endl): the test waits for it
  if (what == "wait") pause();
} catch (const std::exception& failure) {
  std::cout << failure.what();
  return 1;
}
