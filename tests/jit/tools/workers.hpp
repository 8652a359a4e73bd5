#pragma once

// What the tests of workers see of them from outside, and a source that keeps one busy.

#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

inline std::string file_of(pid_t process, const std::string& name) {
  std::ostringstream text;
  text << std::ifstream("/proc/" + std::to_string(process) + '/' + name).rdbuf();
  return text.str();
}

inline std::vector<pid_t> workers_of(pid_t parent = getpid()) {
  const std::string wanted = std::string("echelon-worker") + '\0' + std::to_string(parent) + '\0';
  std::vector<pid_t> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto process =
        static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (process > 0 && file_of(process, "cmdline") == wanted) found.push_back(process);
  }
  return found;
}

/// False if it does not come true within a minute.
inline bool eventually(auto holds) {
  for (int turn = 0; turn < 6000; ++turn) {
    if (holds()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

/// Whether it has used more time than it takes to start.
inline bool is_compiling(pid_t worker) {
  const std::string status = file_of(worker, "stat");
  std::istringstream fields(status.substr(status.rfind(')') + 1));
  std::string ticks = "0";
  for (int field = 3; field <= 14; ++field) fields >> ticks;
  return std::strtol(ticks.c_str(), nullptr, 10) >= 30;
}

/// It takes minutes to compile. It has a kernel `k` and a functor `f`.
inline std::string endless_source(int number = 0) {
  std::string text = R"(__global__ void k() {}
    struct f { __device__ void operator()(auto) const {} };
    __device__ constexpr bool spin(int n) { for (int i = 0; i < 20000; ++i) n ^= i; return true; })";
  for (int line = 0; line < 40000; ++line)
    text += "\nstatic_assert(spin(" + std::to_string(line + number) + "));";
  return text;
}
