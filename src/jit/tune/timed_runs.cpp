#include "jit/tune/timed_runs.hpp"

#include <algorithm>
#include <random>

#include "jit/tune/race.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

class timed_rounds {
 public:
  timed_rounds(trials& runs, std::vector<contender>& all, int repeats)
      : runs_(runs), repeats_(repeats), all_count_(all.size()) {
    for (contender& one : all) {
      if (one.is_running()) runners_.push_back({&one});
    }
  }

  measurement run() {
    const std::size_t started = runners_.size();
    race();
    measurement result{summary(), is_complete_, runners_.size() == started};
    const auto waiting = std::ranges::count_if(runners_, &runner::waits);
    if (waiting == 0) return result;

    const bool is_mixed = waiting != std::ssize(runners_);
    result.times.note = concat("For ", waiting, " of ", runners_.size(),
                               " candidates, the times include the host's",
                               is_mixed ? ", so they are not remembered" : "",
                               ". The stream could not be held, as when run waits for the GPU.\n");
    result.is_sound = result.is_sound && !is_mixed;
    return result;
  }

 private:
  struct runner {
    contender* who;
    /// The stream cannot be held while it runs.
    bool waits = false;
    std::vector<double> times{};

    [[nodiscard]] estimate time() const { return estimate_of(times); }
  };

  [[nodiscard]] std::vector<std::size_t> next() const {
    std::vector<std::vector<double>> times(runners_.size());
    std::ranges::transform(runners_, times.begin(), &runner::times);
    return next_round(times, repeats_);
  }

  /// In rounds of a changing order, so that neither a drift of the clocks nor what ran before
  /// favours a candidate.
  void race() {
    std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): a tuning can be repeated
    for (std::vector<std::size_t> round; !(round = next()).empty();) {
      std::ranges::shuffle(round, random);
      bool has_run = false;
      for (const std::size_t at : round) {
        runner& one = runners_[at];
        if (one.times.empty() || runs_.time_left().count() > 0) {
          run_once(one);
          has_run = true;
        } else if (std::ssize(one.times) < repeats_) {
          is_complete_ = false;
        }
      }
      std::erase_if(runners_, [](const runner& any) { return !any.who->is_running(); });
      if (!has_run) break;
    }
  }

  void run_once(runner& one) {
    const std::optional<reading> seen = runs_.run_timed(*one.who, !one.waits);
    if (!seen) return;
    if (seen->has_gap) {
      one = {one.who, true};
    } else {
      one.times.push_back(seen->milliseconds);
      if (seen->launches == 0 && std::ssize(one.times) >= std::min(repeats_, 3) &&
          one.time().median <= idle_milliseconds())
        one.who->failure = "it gave the stream nothing to do";
    }
  }

  /// More than no work takes, and less than the least work: on Hopper, to set 4 bytes adds 0.7 µs.
  double idle_milliseconds() {
    if (!idle_) {
      std::vector<double> times(9);
      for (double& time : times) time = runs_.time_nothing();
      idle_ = estimate_of(times).median + 0.0004;
    }
    return *idle_;
  }

  [[nodiscard]] tuning_times summary() const {
    tuning_times result{std::vector<double>(all_count_), std::vector<jit::timing>(all_count_)};
    std::vector<estimate> all;
    for (const runner& one : runners_) {
      const estimate& own = all.emplace_back(one.time());
      result.milliseconds[one.who->index] = own.median;
      result.timings[one.who->index] = {own.spread, static_cast<int>(one.times.size())};
    }
    std::ranges::sort(all, {}, &estimate::median);
    result.tied = all.size() > 1 && all[0].overlaps(all[1]);
    return result;
  }

  trials& runs_;
  int repeats_;
  std::size_t all_count_;
  std::vector<runner> runners_;
  bool is_complete_ = true;
  std::optional<double> idle_;
};

}  // namespace

measurement give_timed_runs(trials& runs, std::vector<contender>& all, int repeats) {
  return timed_rounds(runs, all, repeats).run();
}

}  // namespace echelon::ECHELON_DETAIL
