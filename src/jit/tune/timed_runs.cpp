#include "jit/tune/timed_runs.hpp"

#include <algorithm>
#include <random>

#include "jit/tune/race.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// The runs of one method.
class timed_rounds {
 public:
  timed_rounds(trials& runs, std::vector<contender>& all, int repeats, timing_method method)
      : runs_(runs), repeats_(repeats), method_(method), all_count_(all.size()) {
    for (contender& one : all) {
      if (one.is_running()) runners_.push_back(&one);
    }
    times_.resize(runners_.size());
  }

  /// In rounds of a changing order, so that neither a drift of the clocks nor what ran before
  /// favours a candidate. Nothing if the method does not suit one of them.
  std::optional<measurement> run() {
    std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): a tuning can be repeated
    bool is_complete = true;
    for (std::vector<std::size_t> round; !(round = next_round(times_, repeats_)).empty();) {
      std::ranges::shuffle(round, random);
      bool has_run = false;
      for (const std::size_t at : round) {
        if (times_[at].empty() || runs_.time_left().count() > 0) {
          if (!run_once(*runners_[at], times_[at])) return {};
          has_run = true;
        } else if (std::ssize(times_[at]) < repeats_) {
          is_complete = false;
        }
      }
      drop_failed();
      if (!has_run) break;
    }
    return measurement{summary(), is_complete};
  }

 private:
  bool run_once(contender& one, std::vector<double>& times) {
    const std::optional<reading> seen = runs_.run_timed(one, method_);
    if (!seen) return true;
    if (seen->has_gap || (method_ == timing_method::each_launch && seen->launches == 0))
      return false;
    times.push_back(seen->milliseconds);
    if (seen->launches == 0 && std::ssize(times) >= std::min(repeats_, 3) &&
        std::ranges::max(times) <= idle_milliseconds())
      one.failure = "it gave the stream nothing to do";
    return true;
  }

  /// More than no work takes, and less than the smallest kernel.
  double idle_milliseconds() {
    if (!idle_) {
      std::vector<double> times(9);
      for (double& time : times) time = runs_.time_nothing(method_);
      idle_ = estimate_of(times).median + 0.0005;
    }
    return *idle_;
  }

  void drop_failed() {
    for (auto at = std::ssize(runners_); at-- > 0;) {
      if (runners_.begin()[at]->is_running()) continue;
      runners_.erase(runners_.begin() + at);
      times_.erase(times_.begin() + at);
    }
  }

  [[nodiscard]] tuning_times summary() const {
    tuning_times result{std::vector<double>(all_count_), std::vector<jit::timing>(all_count_)};
    std::vector<estimate> all;
    for (std::size_t at = 0; at < runners_.size(); ++at) {
      const estimate& own = all.emplace_back(estimate_of(times_[at]));
      result.milliseconds[runners_[at]->index] = own.median;
      result.timings[runners_[at]->index] = {own.spread, static_cast<int>(times_[at].size())};
    }
    std::ranges::sort(all, {}, &estimate::median);
    result.tied = all.size() > 1 && all[0].overlaps(all[1]);
    return result;
  }

  trials& runs_;
  int repeats_;
  timing_method method_;
  std::size_t all_count_;
  std::vector<contender*> runners_;
  std::vector<std::vector<double>> times_;
  std::optional<double> idle_;
};

}  // namespace

measurement give_timed_runs(trials& runs, std::vector<contender>& all, int repeats) {
  const auto running = std::ranges::count_if(all, &contender::is_running);
  const auto by = [&](timing_method method, const char* note) {
    std::optional<measurement> result = timed_rounds(runs, all, repeats, method).run();
    if (result) {
      result->times.note = note;
      result->is_sound = method != timing_method::unheld &&
                         std::ranges::count_if(all, &contender::is_running) == running;
    }
    return result;
  };
  if (const auto result = by(timing_method::held, "")) return *result;
  if (const auto result = by(timing_method::each_launch,
                             "Only echelon's launches were timed, since run waits for the GPU.\n"))
    return *result;
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): this method suits every run
  return *by(timing_method::unheld,
             "The times include the host's and are not remembered, since run waits for the GPU.\n");
}

}  // namespace echelon::ECHELON_DETAIL
