#include "jit/tune/first_runs.hpp"

#include <algorithm>
#include <list>

#include "jit/tools/worker/pool.hpp"
#include "jit/tune/progress.hpp"

namespace echelon::ECHELON_DETAIL {

contenders give_first_runs(const tune_request& request, trials& runs, tuning_memory& memory,
                           timed_runs& timer) {
  using seconds = tuning_code::seconds;
  const tuning_code& code = runs.code();
  contenders all;
  agenda plan(request, memory);
  progress_teller progress(request, runs, plan, all);

  // Enough are started to keep the workers busy. More would be chosen with less known.
  const auto workers = static_cast<std::size_t>(std::max(worker_limit(), 1));
  const std::size_t most_waiting = plan.searches() ? workers + workers / 2 + 1 : 4 * workers;
  std::list<std::pair<contender*, std::vector<std::string>>> waiting;
  bool has_runner = false;
  std::size_t unsaved = 0;
  seconds trying{};
  double tried = 0;
  const auto try_one = [&](contender& one, bool may_skip) {
    const seconds start = runs.time_spent();
    runs.run_first(one, may_skip);
    if (!one.is_tried()) {
      waiting.emplace_back(&one, code.skipped());
      return;
    }
    // A search needs a time that it can trust now. Else the race's rounds are the fairer way.
    timer.screen(one, plan.searches() ? 3 : 1);
    has_runner = has_runner || one.is_running();
    plan.settle(one);
    // Each save rewrites all the standings, so with thousands it waits for a few.
    if (!one.is_inherited && ++unsaved > all.size() / 512) {
      memory.keep_standings(all);
      unsaved = 0;
    }
    progress.settle(one);
    trying += runs.time_spent() - start;
    ++tried;
  };

  for (;;) {
    const std::size_t pending = code.pending();
    const seconds to_spend = has_runner ? runs.time_left() - timer.time_to_race() : seconds(1);
    const auto ready =
        std::ranges::find_if(waiting, [&](const auto& any) { return code.are_done(any.second); });
    // Those that wait are tried once they are ready, and that must not take the leaders' time.
    const seconds owed = has_runner ? trying / tried * waiting.size() : seconds(0);
    const bool has_room = to_spend > owed && pending < 2 * workers && waiting.size() < most_waiting;
    // However much is remembered, half of a budget goes to new candidates.
    const std::optional<std::size_t> next =
        has_room ? plan.next(has_runner && runs.time_left() < runs.time_spent()) : std::nullopt;
    if (next) {
      try_one(
          all.try_emplace(*next, contender{*next, request.candidates[*next].label}).first->second,
          true);
    } else if (ready != waiting.end()) {
      try_one(*ready->first, false);
      waiting.erase(ready);
    } else if (to_spend.count() <= 0 || (has_room && waiting.empty())) {
      break;
    } else if (pending > 0) {
      code.await_fewer(pending, std::min(to_spend, seconds(0.1)));
    }
  }
  progress.finish();
  return all;
}

}  // namespace echelon::ECHELON_DETAIL
