#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <echelon/jit/tune.hpp>

#include "support/text.hpp"

namespace echelon {

std::function<void(const jit::tune_progress&)> jit::terminal_progress() {
  return [failed = std::size_t{0}](const tune_progress& step) mutable {
    if (step.done == 1) failed = 0;
    if (!step.failure.empty()) ++failed;
    winsize window{};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0) return;  // it is no terminal
    const bool is_last = step.done == step.total;
    std::string line = detail::concat("Tuning: ", step.done, " of ", step.total, " candidates",
                                      failed == 0 ? "" : detail::concat(", ", failed, " left out"),
                                      is_last ? "" : ", at ", is_last ? "" : step.candidate);
    // A line that wraps cannot be written over.
    line.resize(std::min<std::size_t>(line.size(), window.ws_col > 1 ? window.ws_col - 1U : 79));
    std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
    std::fputs(detail::concat('\r', line, "\033[K", is_last ? "\n" : "").c_str(), stderr);
  };
}

}  // namespace echelon
