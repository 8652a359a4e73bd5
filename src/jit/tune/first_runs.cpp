#include "jit/tune/first_runs.hpp"

#include <algorithm>

namespace echelon::ECHELON_DETAIL {

void give_first_runs(const tune_request& request, trials& runs, std::vector<contender>& all) {
  using seconds = lookahead::seconds;
  // A `run` may ask for new code each time.
  constexpr int most_postponements = 16;
  const jit::tune_options& options = request.options;

  // Tells of each candidate once, in their order.
  auto report = [&, told = std::size_t{0}](bool is_over) mutable {
    while (options.progress && told < all.size() && (is_over || all[told].is_tried())) {
      const contender& one = all[told++];
      options.progress({told, all.size(), one.label,
                        one.is_tried() ? one.failure : "not tried: the budget ended"});
    }
  };

  struct waiting {
    contender* one;
    std::string compile;
    int postponements;
  };
  std::vector<waiting> queue;
  queue.reserve(all.size());
  for (contender& one : all) queue.push_back({&one, "", 0});
  std::optional<seconds> reserved;
  const auto to_spend = [&] { return reserved ? runs.time_left() - *reserved : seconds(60); };

  while (!queue.empty() && to_spend().count() > 0) {
    for (auto& [one, compile, postponements] : queue) {
      if (!compile.empty() && !runs.compiles().is_done(compile)) continue;
      if (to_spend().count() <= 0) break;
      // What a `run` does only once, it does in its first call.
      const bool may_leave = options.parallel && request.may_throw && one->index > 0 &&
                             postponements++ < most_postponements;
      compile = runs.run_first(*one, may_leave).value_or("");
      if (one->is_running()) reserved = reserved.value_or(seconds()) + 3 * one->cost;
      report(false);
    }
    std::erase_if(queue, [](const waiting& any) { return any.one->is_tried(); });
    std::vector<std::string> compiles;
    for (const waiting& any : queue) {
      if (!any.compile.empty()) compiles.push_back(any.compile);
    }
    if (!compiles.empty()) runs.compiles().await_any(compiles, std::min(to_spend(), seconds(60)));
  }
  report(true);
}

}  // namespace echelon::ECHELON_DETAIL
