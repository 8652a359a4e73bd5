#include "jit/tune/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "support/text.hpp"

namespace echelon {
namespace ECHELON_DETAIL {

progress_teller::progress_teller(const tune_request& request, const trials& runs,
                                 const agenda& plan, const contenders& all)
    : request_(request),
      runs_(runs),
      plan_(plan),
      all_(all),
      step_{0, request.candidates.size(), "", ""} {}

void progress_teller::settle(const contender& one) {
  const std::optional<double> time = one.median();
  if (time && (step_.best.empty() || *time < step_.best_milliseconds)) {
    step_.best = one.label;
    step_.best_milliseconds = *time;
  }
  ++settled_;
  const auto to_come = static_cast<double>(plan_.left() + all_.size() - settled_);
  step_.time_left = std::max(
      std::min(runs_.time_spent() * to_come / static_cast<double>(settled_), runs_.time_left()),
      {});
  if (plan_.searches()) return tell(one.label, one.failure);
  while (is_tried(step_.done)) tell(all_.at(step_.done).label, all_.at(step_.done).failure);
}

void progress_teller::finish() {
  const std::string why = plan_.left() == 0 && settled_ == all_.size()
                              ? "not tried: the trials ended"
                              : "not tried: the budget ended";
  step_.tried = false;
  step_.time_left = {};
  for (std::size_t place = 0; step_.done < step_.total; ++place) {
    if (!is_tried(place)) tell(request_.candidates[place].label, why);
  }
}

void progress_teller::tell(const std::string& label, const std::string& failure) {
  ++step_.done;
  step_.candidate = label;
  step_.failure = failure;
  if (request_.options.progress) request_.options.progress(step_);
}

bool progress_teller::is_tried(std::size_t place) const {
  return all_.contains(place) && all_.at(place).is_tried();
}

}  // namespace ECHELON_DETAIL

std::function<void(const jit::tune_progress&)> jit::terminal_progress() {
  return [tried = std::size_t{0}, failed = std::size_t{0}](const tune_progress& step) mutable {
    using detail::concat;
    if (step.done == 1) tried = failed = 0;
    if (step.tried) ++tried;
    if (step.tried && !step.failure.empty()) ++failed;
    const bool is_last = step.done == step.total;
    winsize window{};
    if (!(step.tried || is_last) || ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0) return;
    std::string line = concat("Tuning: ", tried, " of ", step.total);
    if (failed > 0) line += concat(", ", failed, " failed");
    if (!is_last) line += concat(", ", std::llround(std::ceil(step.time_left.count())), " s left");
    if (!step.best.empty())
      line += concat(", best ", std::setprecision(4), step.best_milliseconds, " ms: ", step.best);
    // A line that wraps cannot be written over.
    line.resize(std::min<std::size_t>(line.size(), window.ws_col > 1 ? window.ws_col - 1U : 79));
    std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
    std::fputs(concat('\r', line, "\033[K", is_last ? "\n" : "").c_str(), stderr);
  };
}

}  // namespace echelon
