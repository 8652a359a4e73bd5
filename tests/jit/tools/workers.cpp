// Worker processes, as a program and its machine see them.
#include "workers.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <future>

#define TEST_INTERNALS
#include "jit/tools/worker/cores.hpp"
#include "support/jit.hpp"

namespace {

constexpr auto numbered = "template <int N> __global__ void k(int* x) { *x = N; }";

struct with_workers : fresh_cache {
  fs::path temporary = path / "tmp";
  fs::path usual = fs::temp_directory_path();
  jit::program program{numbered};
  int compiled = 0;

  with_workers() {
    fs::create_directory(temporary);
    setenv("TMPDIR", temporary.c_str(), 1);
    jit::set_workers(0);
    REQUIRE(eventually([] { return workers_of().empty(); }));
    jit::set_workers(2);
  }
  ~with_workers() {
    setenv("TMPDIR", usual.c_str(), 1);
    jit::set_workers(2);
  }

  std::shared_future<jit::kernel<>> another() {
    return program.kernel_async("k<" + std::to_string(++compiled) + '>');
  }

  static pid_t busy_worker() {
    REQUIRE(eventually([] { return std::ranges::any_of(workers_of(), is_compiling); }));
    const std::vector<pid_t> all = workers_of();
    return *std::ranges::find_if(all, is_compiling);
  }

  /// What the program prints on both streams. `meanwhile` gets the number that is its first line.
  std::string output_of(const char* mode, const std::function<void(pid_t)>& meanwhile = {}) const {
    const std::string command =
        "ECHELON_CACHE_DIR=\"$TMPDIR/../own\" exec '" WITH_WORKERS "' 2>&1 ";
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> child(
        // NOLINTNEXTLINE(bugprone-command-processor): the text is fixed
        popen((command + mode).c_str(), "r"), pclose);
    std::string text;
    for (char line[1000]; std::fgets(line, sizeof line, child.get()) != nullptr; text += line) {
      if (text.empty() && meanwhile) meanwhile(std::stoi(line));
    }
    return text;
  }
};

}  // namespace

TEST_CASE_METHOD(with_workers, "workers start on demand up to the bound, and none for a hit") {
  CHECK(jit::get_workers() == 2);
  CHECK_THROWS_WITH(jit::set_workers(-1), says("set_workers", "-1"));
  (void)program.kernel("k<1>");
  another().get();
  CHECK(workers_of().empty());
  another().get();
  another().get();
  CHECK(workers_of().size() == 1);

  std::vector<std::shared_future<jit::kernel<>>> futures(12);
  for (auto& future : futures) future = another();
  for (const auto& future : futures) {
    CHECK(workers_of().size() <= 2);
    future.get();
  }
  CHECK(workers_of().size() == 2);
  jit::set_workers(1);
  CHECK(eventually([] { return workers_of().size() == 1; }));

  jit::set_workers(0);
  CHECK(stderr_of([&] { another().get(); }).empty());
  CHECK(eventually([] { return workers_of().empty(); }));
}

TEST_CASE_METHOD(with_workers, "a higher limit starts the compiles that wait") {
  jit::set_workers(1);
  std::vector<std::shared_future<jit::kernel<>>> all(3);
  for (int number = 0; auto& future : all)
    future = jit::program(endless_source(++number)).kernel_async("k");
  busy_worker();
  jit::set_workers(3);
  CHECK(eventually([] { return std::ranges::count_if(workers_of(), is_compiling) == 3; }));
  for (const pid_t worker : workers_of()) kill(worker, SIGKILL);
  for (const auto& future : all) CHECK_THROWS_AS(future.get(), jit::compile_error);
}

TEST_CASE_METHOD(with_workers, "a worker that ends in mid-compile fails that job alone") {
  jit::set_workers(1);
  for (const auto& [signal, words] : {std::pair(SIGKILL, "was killed"),
                                      {SIGSEGV, "Segmentation fault"},
                                      {SIGTERM, "Terminated"}}) {
    const auto doomed =
        jit::program(endless_source()).specialize("f").compile_async(ec::block_dims(8));
    const pid_t worker = busy_worker();
    const auto behind = another();
    kill(worker, signal);
    CHECK_THROWS_AS(doomed.get(), jit::compile_error);
    CHECK_THROWS_WITH(doomed.get(), says("cannot compile f for a block of 8x1x1", words));
    CHECK_NOTHROW(behind.get());
    CHECK(fs::is_empty(temporary));
  }
  const pid_t idle = workers_of().at(0);
  kill(idle, SIGKILL);
  REQUIRE(eventually([] { return workers_of().empty(); }));
  CHECK_NOTHROW(another().get());
}

TEST_CASE_METHOD(with_workers, "a worker that is killed as it starts sends no job to the program") {
  const std::string printed = stderr_of([&] {
    const std::jthread killer([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        for (const pid_t worker : workers_of()) kill(worker, SIGKILL);
      }
    });
    for (int round = 0; round < 20; ++round)
      jit::program(endless_source()).kernel_async("k").wait();
  });
  CHECK(printed.empty());
}

TEST_CASE_METHOD(with_workers, "equal jobs hold up no other, and compiles hold up no hit") {
  const auto is_ready = [](const auto& future) {
    return future.wait_for(std::chrono::seconds(60)) == std::future_status::ready;
  };
  std::vector<std::shared_future<jit::kernel<>>> endless(7);
  for (auto& future : endless) future = jit::program(endless_source()).kernel_async("k");
  CHECK(is_ready(another()));
  for (int number = 1; number < 7; ++number)
    endless.push_back(jit::program(endless_source(number)).kernel_async("k"));
  CHECK(is_ready(program.kernel_async("k<1>")));
  for (const auto& future : endless) {
    while (future.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
      for (const pid_t worker : workers_of()) {
        if (is_compiling(worker)) kill(worker, SIGKILL);
      }
    }
  }
}

TEST_CASE_METHOD(with_workers, "a limit on the size of files only costs the precompiled header") {
  rlimit usual_size{};
  getrlimit(RLIMIT_FSIZE, &usual_size);
  const rlimit small{20 << 20, usual_size.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const auto functor =
      jit::program("struct f { __device__ void operator()(auto) const {} };").specialize("f");
  CHECK_NOTHROW(functor.compile_async(ec::block_dims(32)).get());
  CHECK_NOTHROW(functor.compile(ec::block_dims(64)));
  setrlimit(RLIMIT_FSIZE, &usual_size);
}

TEST_CASE_METHOD(with_workers, "workers end with a parent that exits or is killed in mid-compile") {
  pid_t parent = 0;
  const std::string printed = output_of("exit", [&](pid_t own) { parent = own; });
  CHECK_THAT(printed, says("the program is exiting") && !says("killed"));
  CHECK(std::ranges::count(printed, '\n') >= 9);
  CHECK(eventually([&] { return workers_of(parent).empty(); }));
  CHECK(fs::is_empty(temporary));

  output_of("wait", [&](pid_t own) {
    CHECK(workers_of(parent = own).size() == 2);
    kill(parent, SIGKILL);
  });
  const auto killed = std::chrono::steady_clock::now();
  CHECK(eventually([&] { return workers_of(parent).empty(); }));
  CHECK(std::chrono::steady_clock::now() - killed < std::chrono::seconds(20));
  CHECK(fs::is_empty(temporary));
}

TEST_CASE_METHOD(with_workers, "where no process can start, the program compiles and warns once") {
  const std::string printed = output_of("barred");
  if (printed == "there is no seccomp") SKIP(printed);
  CHECK_THAT(printed, says("no worker process can be started: Operation not permitted", "built 4",
                           "cannot compile without restrict"));
  CHECK(printed.find("warning") == printed.rfind("warning"));
}

TEST_CASE_METHOD(with_workers, "a worker's memory is asked for as executable") {
  const std::string printed = output_of("noexec");
  if (printed == "there is no seccomp") SKIP(printed);
  CHECK_THAT(printed, says("its program in memory: Permission denied"));
}

TEST_CASE_METHOD(with_workers, "a worker leaves the program's signals, children and files alone") {
  static std::atomic<int> heard;
  const auto before = std::signal(SIGCHLD, [](int) { ++heard; });
  int ends[2];
  REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
  const int input = dup(STDIN_FILENO);
  close(STDIN_FILENO);
  another().get();
  CHECK(fcntl(STDIN_FILENO, F_GETFD) == -1);
  dup2(input, STDIN_FILENO);
  close(input);

  const pid_t worker = workers_of().at(0);
  close(ends[1]);
  char byte = 0;
  CHECK(read(ends[0], &byte, 1) == 0);
  close(ends[0]);
  CHECK(getsid(worker) == worker);
  CHECK_THAT(file_of(worker, "maps"), says("libnvrtc.so") && !says("libcuda.so"));
  CHECK(fs::read_symlink("/proc/" + std::to_string(worker) + "/cwd") == "/");

  jit::set_workers(0);
  CHECK(eventually([] { return workers_of().empty(); }));
  CHECK(waitpid(-1, nullptr, WNOHANG | __WALL) == -1);
  CHECK(heard == 0);
  std::signal(SIGCHLD, before);
}

TEST_CASE_METHOD(with_workers, "a worker keeps one precompiled header, in a file with no name") {
  jit::set_workers(1);
  save(path / "noisy.h", "#warning parsed\n");
  int threads = 0;
  const auto parses = [&](const char* more) {
    const std::string source =
        "#include <noisy.h>\nstruct f { __device__ void operator()(auto) const {} };";
    const auto functor = jit::program(source + more, {.include_path = {path}}).specialize("f");
    return says("parsed").match(functor.compile_async(ec::block_dims(++threads)).get().log());
  };
  CHECK(parses(""));
  CHECK(!parses(""));
  another().get();
  CHECK(!parses(""));
  CHECK(parses(" // another"));
  CHECK(!parses(" // another"));
  CHECK(fs::is_empty(temporary));
  const fs::directory_iterator files("/proc/" + std::to_string(workers_of().at(0)) + "/fd");
  CHECK(std::ranges::count_if(files, [](const fs::path& file) {
          return says("/header").match(fs::read_symlink(file));
        }) == 1);
}

TEST_CASE_METHOD(with_workers, "a flag that sticks in NVRTC stays in a worker of its own") {
  jit::set_workers(1);
  jit::set_cache_options({.enabled = false});
  const auto code = [](bool is_restricted) {
    const jit::program copy(R"(struct f { __device__ void operator()(auto) const {} };
      __global__ void k(float* a, float* b) { a[0] = b[0] + 1; a[1] = b[0]; })",
                            {.restrict = is_restricted});
    return std::hash<std::string_view>()(
        copy.specialize("f").compile_async(ec::block_dims(1)).get().bytes());
  };
  const std::size_t plain = code(false);
  CHECK(code(true) != plain);
  CHECK(code(false) == plain);
  CHECK_THAT(file_of(getpid(), "maps"), !says("memfd:echelon"));
}

TEST_CASE("the cores are bounded by the smallest quota above the process") {
  const temporary_folder root;
  using ec::detail::cpu_quota;
  save(root.path / "cpu.max", "max 100000\n");
  CHECK(cpu_quota("0::/\n", root.path) == std::nullopt);
  save(root.path / "a/cpu.max", "250000 100000\n");
  save(root.path / "a/b/cpu.max", "800000 100000\n");
  CHECK(cpu_quota("0::/a/b\n", root.path) == 3);
  // In a container, the path may be that of the host.
  save(root.path / "cpu/cpu.cfs_quota_us", "50000\n");
  save(root.path / "cpu/cpu.cfs_period_us", "100000\n");
  CHECK(cpu_quota("5:cpuset:/x\n4:cpu,cpuacct:/docker/1f\n0::/\n", root.path) == 1);
  CHECK(cpu_quota("5:cpuset:/x\nnonsense", root.path) == std::nullopt);
}
