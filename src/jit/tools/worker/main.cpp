// The worker's program, which is embedded in the library. It uses only the C library, so it starts
// wherever its parent did. Its input is a socket, and what it prints tells why it ended.

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>

#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#include "jit/tools/worker/protocol.hpp"

namespace {

using namespace echelon::detail;

constexpr int parent = STDIN_FILENO;
constexpr unsigned idle_seconds = 30;

void* tool = RTLD_DEFAULT;
int kept_file = -1;
bool is_watched = false;
pthread_mutex_t folder_mutex = PTHREAD_MUTEX_INITIALIZER;
char doomed_folder[PATH_MAX];

/// A tool may refer to what it was given until the job ends.
struct block {
  block* before;
};
block* blocks = nullptr;

void for_each_entry(const char* path, void (*visit)(int folder, const char* name)) {
  DIR* const folder = opendir(path);
  if (folder == nullptr) return;
  while (const dirent* entry = readdir(folder)) visit(dirfd(folder), entry->d_name);
  closedir(folder);
}

[[noreturn]] void leave() {
  pthread_mutex_lock(&folder_mutex);
  // The tool may still be making a file there.
  for (int turn = 0; turn < 100 && rmdir(doomed_folder) != 0 && errno == ENOTEMPTY; ++turn)
    for_each_entry(doomed_folder, [](int folder, const char* name) { unlinkat(folder, name, 0); });
  _exit(0);
}

char* allocate(std::size_t size) {
  auto* const added = static_cast<block*>(std::calloc(sizeof(block) + size, 1));
  if (added == nullptr) {
    std::fputs("It ran out of memory.\n", stderr);
    leave();
  }
  added->before = blocks;
  blocks = added;
  return reinterpret_cast<char*>(added + 1);
}

/// `start` is how the library begins in the parent's memory, with its build ID. Gives 1,
/// and prints why, if this process cannot serve.
int begin_job(const char* directory, const char* temporary, const char* file, const char* companion,
              const char* start, std::size_t size) {
  if (!is_watched) return 1;
  alarm(0);
  setenv("TMPDIR", temporary, 1);
  if (chdir(directory) != 0) errno = 0;  // only a relative path needs it, which then fails
  if (*companion != '\0') dlopen(companion, RTLD_NOW);
  tool = dlopen(file, RTLD_NOW);
  const link_map* map = nullptr;
  Dl_info loaded{};
  if (tool == nullptr || dlinfo(tool, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) {
    std::fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  if (dladdr(map->l_ld, &loaded) == 0 || std::memcmp(loaded.dli_fbase, start, size) != 0) {
    std::fprintf(stderr, "%s has been replaced since the program loaded it.\n", file);
    return 1;
  }
  return 0;
}

/// Gives the megabytes that this process holds.
int end_job() {
  while (block* const last = blocks) {
    blocks = last->before;
    std::free(last);
  }
  alarm(idle_seconds);
  char sizes[64] = {};
  const int file = open("/proc/self/statm", O_RDONLY);
  const bool is_known = chdir("/") == 0 && read(file, sizes, sizeof sizes - 1) > 0;
  close(file);
  const char* const resident = is_known ? std::strchr(sizes, ' ') : nullptr;
  return resident == nullptr
             ? 0
             : static_cast<int>(std::strtol(resident, nullptr, 10) * getpagesize() >> 20);
}

int keep_file(const char* path) {
  close(kept_file);
  return kept_file = open(path, O_RDONLY);
}

int remove_at_end(const char* folder) {
  pthread_mutex_lock(&folder_mutex);
  std::snprintf(doomed_folder, sizeof doomed_folder, "%s", folder);
  return pthread_mutex_unlock(&folder_mutex);
}

void* function_named(const char* name) {
  const auto is = [name](const char* own) { return std::strcmp(name, own) == 0; };
  if (is("begin_job")) return reinterpret_cast<void*>(begin_job);
  if (is("end_job")) return reinterpret_cast<void*>(end_job);
  if (is("keep_file")) return reinterpret_cast<void*>(keep_file);
  if (is("remove_at_end")) return reinterpret_cast<void*>(remove_at_end);
  if (void* const found = dlsym(tool, name)) return found;
  std::fprintf(stderr, "%s\n", dlerror());
  leave();
}

char* pointers_to(char* texts, std::size_t size) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < size; ++at) count += texts[at] == '\0' ? 1 : 0;
  char* const room = allocate((count + 1) * sizeof(char*));
  for (std::size_t at = 0; at < count; ++at, texts += std::strlen(texts) + 1)
    reinterpret_cast<char**>(room)[at] = texts;
  return room;
}

bool answer(const worker_call& call) {
  char* bytes[most_arguments] = {};
  const char* returned = "";
  std::uint64_t words[most_arguments];
  for (std::size_t at = 0; at < most_arguments; ++at) {
    const std::uint64_t size = words[at] = call.values[at];
    if (call.how[at] == passing::returned_text) {
      words[at] = reinterpret_cast<std::uint64_t>(&returned);
    } else if (call.how[at] != passing::word) {
      bytes[at] = allocate(size);
      if (!receive_all(parent, bytes[at], size)) return false;
      words[at] = reinterpret_cast<std::uint64_t>(
          call.how[at] == passing::texts ? pointers_to(bytes[at], size) : bytes[at]);
    }
  }
  const int result = call_with_words(function_named(call.function), words);
  std::fflush(stdout);
  bool is_sent = send_all(parent, &result, sizeof result);
  for (std::size_t at = 0; at < most_arguments && is_sent; ++at) {
    if (call.how[at] == passing::changed_bytes) {
      is_sent = send_all(parent, bytes[at], call.values[at]);
    } else if (call.how[at] == passing::returned_text) {
      const std::uint64_t size = returned == nullptr ? 0 : std::strlen(returned);
      is_sent = send_all(parent, &size, sizeof size) && send_all(parent, returned, size);
    }
  }
  return is_sent;
}

void report_signal(int number) {
  dprintf(STDERR_FILENO, "It got signal %d: %s.\n", number, strsignal(number));
}

/// No core file is written.
void report_crashes() {
  static char room[1 << 16];
  const stack_t stack{room, 0, sizeof room};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = [](int number) {
    report_signal(number);
    _exit(1);
  };
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    sigaction(number, &action, nullptr);
}

/// Ends the process with its parent, even in mid-compile. It also takes the signals that NVRTC
/// would catch and report as a fault of the source.
bool watch_for_the_end() {
  static sigset_t ending;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&ending, number);
  pthread_sigmask(SIG_BLOCK, &ending, nullptr);
  const auto watch = [](void*) -> void* {
    pollfd watched[] = {{parent, POLLRDHUP, 0}, {signalfd(-1, &ending, SFD_NONBLOCK), POLLIN, 0}};
    TEMP_FAILURE_RETRY(poll(watched, 2, -1));
    if (signalfd_siginfo got{}; read(watched[1].fd, &got, sizeof got) > 0)
      report_signal(static_cast<int>(got.ssi_signo));
    leave();
  };
  pthread_t watcher{};
  return (errno = pthread_create(&watcher, nullptr, watch, nullptr)) == 0;
}

}  // namespace

// echelon-worker <the parent's process ID>
int main(int argc, char** argv) {
  prctl(PR_SET_NAME, argv[0]);
  for_each_entry("/proc/self/fd", [](int folder, const char* name) {
    const auto inherited = static_cast<int>(std::strtol(name, nullptr, 10));
    if (inherited > STDERR_FILENO && inherited != folder) close(inherited);
  });
  // The thread that started this may be pinned to one core.
  if (cpu_set_t cores;
      argc == 2 && sched_getaffinity(static_cast<pid_t>(std::strtol(argv[1], nullptr, 10)),
                                     sizeof cores, &cores) == 0)
    sched_setaffinity(0, sizeof cores, &cores);
  report_crashes();
  is_watched = watch_for_the_end();
  if (!is_watched) std::perror("It cannot start a thread");
  for (worker_call call{}; receive_all(parent, &call, sizeof call) && answer(call);) {
  }
  leave();
}
