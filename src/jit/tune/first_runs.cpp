#include "jit/tune/first_runs.hpp"

#include <algorithm>
#include <list>

#include "jit/tools/worker/pool.hpp"

namespace echelon::ECHELON_DETAIL {

void give_first_runs(const tune_request& request, trials& runs, std::vector<contender>& all) {
  using seconds = tuning_code::seconds;
  const jit::tune_options& options = request.options;
  const tuning_code& code = runs.code();

  // Tells of each candidate once, in their order.
  auto report = [&, told = std::size_t{0}](bool is_over) mutable {
    while (options.progress && told < all.size() && (is_over || all[told].is_tried())) {
      const contender& one = all[told++];
      options.progress({told, all.size(), one.label,
                        one.is_tried() ? one.failure : "not tried: the budget ended"});
    }
  };

  // Enough are started to keep the workers busy, and no more, since the budget may end.
  const auto most_pending = static_cast<std::size_t>(2 * std::max(worker_limit(), 1));
  std::list<std::pair<contender*, std::vector<std::string>>> waiting;
  std::optional<seconds> reserved;
  const auto try_one = [&](contender& one, bool may_skip) {
    runs.run_first(one, may_skip);
    if (!one.is_tried()) waiting.emplace_back(&one, code.skipped());
    if (one.is_running()) reserved = reserved.value_or(seconds()) + 3 * one.cost;
    report(false);
  };

  for (auto next = all.begin();;) {
    const std::size_t pending = code.pending();
    const seconds to_spend = reserved ? runs.time_left() - *reserved : seconds(60);
    const auto ready =
        std::ranges::find_if(waiting, [&](const auto& any) { return code.are_done(any.second); });
    if (to_spend.count() > 0 && next != all.end() && pending < most_pending &&
        waiting.size() < 2 * most_pending) {
      try_one(*next++, true);
    } else if (ready != waiting.end()) {
      try_one(*ready->first, false);
      waiting.erase(ready);
    } else if (to_spend.count() <= 0 || (next == all.end() && waiting.empty())) {
      break;
    } else if (pending > 0) {
      code.await_fewer(pending, std::min(to_spend, seconds(60)));
    }
  }
  report(true);
}

}  // namespace echelon::ECHELON_DETAIL
