#include "jit/tune/timed_runs.hpp"

#include <algorithm>
#include <random>
#include <utility>

namespace echelon::ECHELON_DETAIL {

void timed_runs::screen(contender& one, int count) {
  if (!one.is_running()) return;
  memory_.recall(one);
  const std::vector<double>& times = one.times.milliseconds;
  tuning_code::seconds each = one.cost;
  bool has_run = false;
  while (one.is_running() && std::ssize(times) < std::min(count, options_.repeats) &&
         may_run(one)) {
    const tuning_code::seconds start = runs_.time_spent();
    run_once(one);
    each = runs_.time_spent() - start;
    has_run = true;
  }
  if (has_run) memory_.keep(one);

  const std::optional<double> median = one.median();
  if (!median || !options_.budget) return;
  rivals_.push_back(
      {*median, each * std::max<std::ptrdiff_t>(options_.repeats - std::ssize(times), 0)});
  const double best = std::ranges::min(rivals_, {}, &rival::median).median;
  std::erase_if(rivals_, [&](const rival& any) { return any.median > 1.1 * best; });
}

tuning_code::seconds timed_runs::time_to_race() const {
  tuning_code::seconds all{};
  for (const rival& each : rivals_) all += each.to_race;
  return std::min(all, options_.budget.value_or(all) / 5);
}

bool timed_runs::race(contenders& all) {
  std::vector<contender*> runners;
  for (auto& [place, one] : all) runners.push_back(&one);
  bool is_complete = true;
  // In rounds of a changing order, so that neither a drift of the clocks nor what ran before
  // favours a candidate.
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): a tuning can be repeated
  for (bool has_run = true; std::exchange(has_run, false);) {
    std::erase_if(runners, [](const contender* any) { return !any->is_running(); });
    std::vector<std::vector<double>> times(runners.size());
    std::ranges::transform(runners, times.begin(),
                           [](const contender* any) { return any->times.milliseconds; });
    std::vector<std::size_t> round = next_round(times, options_.repeats);
    std::ranges::shuffle(round, random);
    // The last of a budget goes to those that lack runs.
    std::ranges::stable_partition(
        round, [&](std::size_t at) { return std::ssize(times[at]) < options_.repeats; });
    for (const std::size_t at : round) {
      contender& one = *runners[at];
      if (may_run(one)) {
        run_once(one);
        memory_.keep(one);
        has_run = true;
      } else if (std::ssize(one.times.milliseconds) < options_.repeats) {
        is_complete = false;
      }
    }
  }
  return is_complete;
}

bool timed_runs::may_run(const contender& one) const {
  return one.times.milliseconds.empty() || runs_.time_left().count() > 0;
}

void timed_runs::run_once(contender& one) {
  has_timed_ = true;
  const std::optional<reading> seen = runs_.run_timed(one, !one.times.waits);
  if (!seen) return;
  if (seen->has_gap) {
    one.times = {{}, true};
    return;
  }
  one.times.milliseconds.push_back(seen->milliseconds);
  if (seen->launches == 0 && std::ssize(one.times.milliseconds) >= std::min(options_.repeats, 3) &&
      one.median() <= idle_milliseconds())
    one.failure = "it gave the stream nothing to do";
}

/// More than no work takes, and less than the least work: on Hopper, to set 4 bytes adds 0.7 µs.
double timed_runs::idle_milliseconds() {
  if (!idle_) {
    std::vector<double> times(9);
    for (double& time : times) time = runs_.time_nothing();
    idle_ = estimate_of(times).median + 0.0004;
  }
  return *idle_;
}

}  // namespace echelon::ECHELON_DETAIL
