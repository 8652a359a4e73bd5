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
    const runner* rival = faster_as_a_whole();
    if (rival != nullptr && rival->time().median <= 1.1 * leader().time().median) {
      // Their launches do not tell them apart, so nothing speaks against the whole calls.
      time_whole_calls();
      race();
      rival = nullptr;
    }
    measurement result{summary(), is_complete_, runners_.size() == started};
    const auto waiting = std::ranges::count_if(runners_, &runner::waits);
    if (waiting == 0) return result;

    const bool is_whole = fallback_ == timing_method::unheld;
    result.times.note = concat("For ", waiting, " of ", runners_.size(), " candidates, ",
                               is_whole ? "the times include the host's and are not remembered"
                                        : "only echelon's launches were timed",
                               ". The stream could not be held, as when run waits for the GPU.\n");
    if (rival != nullptr) {
      result.times.note +=
          concat("This may be wrong, and is not remembered: a whole call of ", leader().who->label,
                 " takes longer than one of ", rival->who->label,
                 ", on the host or in work that echelon does not launch.\n");
    }
    result.is_sound = result.is_sound && !is_whole && rival == nullptr;
    return result;
  }

 private:
  struct runner {
    contender* who;
    /// The stream cannot be held while it runs.
    bool waits = false;
    std::vector<double> times{};
    std::vector<double> whole_times{};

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
    const timing_method method = one.waits ? fallback_ : timing_method::held;
    const std::optional<reading> seen = runs_.run_timed(*one.who, method);
    if (!seen) return;
    if (method == timing_method::held && seen->has_gap) {
      one = {one.who, true};
    } else if (method == timing_method::each_launch && (seen->has_gap || seen->launches == 0)) {
      time_whole_calls();
    } else {
      one.times.push_back(seen->milliseconds);
      one.whole_times.push_back(seen->whole_milliseconds);
      if (seen->launches == 0 && std::ssize(one.times) >= std::min(repeats_, 3) &&
          one.time().median <= idle_milliseconds())
        one.who->failure = "it gave the stream nothing to do";
    }
  }

  /// Of all that wait, so that their times compare.
  void time_whole_calls() {
    fallback_ = timing_method::unheld;
    for (runner& one : runners_) {
      if (one.waits) one = {one.who, true};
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

  [[nodiscard]] const runner& leader() const {
    return *std::ranges::min_element(runners_, {},
                                     [](const runner& any) { return any.time().median; });
  }

  /// If only the leader's launches were timed, one whose whole call is clearly a tenth faster.
  [[nodiscard]] const runner* faster_as_a_whole() const {
    if (runners_.empty() || !leader().waits || fallback_ != timing_method::each_launch)
      return nullptr;
    const auto at_most = [](const runner& any) { return estimate_of(any.whole_times).high; };
    const runner& best = *std::ranges::min_element(runners_, {}, at_most);
    return 1.1 * at_most(best) < estimate_of(leader().whole_times).low ? &best : nullptr;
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
  /// For those that wait.
  timing_method fallback_ = timing_method::each_launch;
  bool is_complete_ = true;
  std::optional<double> idle_;
};

}  // namespace

measurement give_timed_runs(trials& runs, std::vector<contender>& all, int repeats) {
  return timed_rounds(runs, all, repeats).run();
}

}  // namespace echelon::ECHELON_DETAIL
