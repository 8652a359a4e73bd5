#include "jit/tools/worker/spawn.hpp"

#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <system_error>
#include <vector>

#include "jit/support/files.hpp"
#include "support/text.hpp"
#include "worker_program.embedded.hpp"

// The sanitizers take every `clone` for a fork.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the C library's other name for it
extern "C" int __clone(int (*)(void*), void* stack, int flags, void* argument, ...);

namespace echelon::ECHELON_DETAIL {
namespace {

struct spawning {
  spawning(int program, int socket, int output) : file(concat("/proc/self/fd/", program)) {
    // A preloaded profiler or sanitizer is meant for the program.
    for (char** at = environ; at != nullptr && *at != nullptr; ++at) {
      if (!std::string_view(*at).starts_with("LD_PRELOAD=")) environment.push_back(*at);
    }
    environment.push_back(nullptr);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    sigset_t signals;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    // In a session of its own, it outlives a Ctrl-C that the program handles.
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  }
  spawning(const spawning&) = delete;
  spawning& operator=(const spawning&) = delete;
  ~spawning() {
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
  }

  /// Runs in a process that shares this memory and ends at once. Only one that has never called
  /// `exec` can end without a signal to its parent.
  static int between(void* address) {
    spawning& self = *static_cast<spawning*>(address);
    self.failure = posix_spawn(&self.started, self.file.c_str(), &self.actions, &self.attributes,
                               self.arguments, self.environment.data());
    return 0;
  }

  std::string file;
  std::string name = "echelon-worker";
  std::string parent = std::to_string(getpid());
  char* arguments[3] = {name.data(), parent.data(), nullptr};
  std::vector<char*> environment;
  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
  pid_t started = 0;
  int failure = 0;
};

}  // namespace

void spawn_worker(int socket, int output) {
  // `MFD_EXEC`, which `vm.memfd_noexec` may ask for, and which Linux refuses before 6.3.
  constexpr unsigned executable = 0x10;
  int file = memfd_create("echelon-worker", MFD_CLOEXEC | executable);
  if (file < 0 && errno == EINVAL) file = memfd_create("echelon-worker", MFD_CLOEXEC);
  const descriptor program(above_standard(file));
  if (file < 0) throw_errno("its program in memory");
  require_file_size("its program in memory", worker_program.size());
  if (write(program.get(), worker_program.data(), worker_program.size()) !=
      std::ssize(worker_program))
    throw_errno("its program in memory");

  spawning plan(program.get(), socket, output);
  std::vector<std::max_align_t> stack(4096);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t between =
      __clone(spawning::between, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, &plan);
  if (between < 0) {
    plan.failure = errno;
  } else {
    waitpid(between, nullptr, static_cast<int>(__WCLONE));
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (plan.failure != 0) throw std::system_error(plan.failure, std::generic_category());
}

}  // namespace echelon::ECHELON_DETAIL
