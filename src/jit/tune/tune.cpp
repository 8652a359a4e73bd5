#include <algorithm>
#include <echelon/jit/tune.hpp>
#include <span>

#include "driver/captures.hpp"
#include "driver/stream_scope.hpp"
#include "jit/tune/first_runs.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

void require_tunable(const tune_request& request) {
  const std::string refusal = cannot_tune(request);
  const jit::tune_options& options = request.options;
  if (request.candidates.empty()) throw error(refusal + "there are no candidates");
  if (options.repeats < 1)
    throw error(concat(refusal, "repeats is ", options.repeats, ", but must be at least 1"));
  if (options.budget && !(options.budget->count() > 0)) {
    throw error(concat(refusal, "budget is ", options.budget->count(),
                       " s, but must be more than 0. Leave it unset for no limit"));
  }
  if (options.trials && *options.trials < 1) {
    throw error(concat(refusal, "trials is ", *options.trials,
                       ", but must be at least 1. Leave it unset for no limit"));
  }
  if (const std::string why = fault_of(options.problem); !why.empty()) throw error(refusal + why);
  const stream_scope scope(request.stream);
  if (capture_of(request.stream).status != CU_STREAM_CAPTURE_STATUS_NONE ||
      (current_observer != nullptr && current_observer->objection_to(request.stream) != nullptr)) {
    throw error(refusal +
                "its stream is being captured or recorded into a graph, so nothing on it can be "
                "timed. That is left as it was. Tune before it begins, or on another stream");
  }
}

/// Times that include the host's may come of a passing delay, unless all do.
std::string note_on_waiting(const contenders& all, tuning_memory& memory) {
  std::vector<const contender*> waiting;
  std::size_t running = 0;
  for (const auto& [place, one] : all) {
    if (!one.is_running()) continue;
    ++running;
    if (one.times.waits) waiting.push_back(&one);
  }
  if (waiting.empty()) return "";
  const bool is_mixed = waiting.size() != running;
  if (is_mixed) std::ranges::for_each(waiting, [&](const contender* one) { memory.forget(*one); });
  return concat("For ", waiting.size(), " of ", running,
                " candidates, the times include the host's",
                is_mixed ? ", so they are not remembered" : "",
                ". The stream could not be held, as when run waits for the GPU.\n");
}

[[noreturn]] void refuse_failed(const tune_request& request, const jit::tuning<size_t>& result) {
  const std::size_t shown = std::min<std::size_t>(result.failed.size(), 5);
  std::string reasons;
  for (const auto& row : std::span(result.failed).first(shown))
    reasons += concat('\n', row.label, ": ", row.failure);
  if (shown < result.failed.size())
    reasons += concat("\nNot shown: ", result.failed.size() - shown, " more failed.");
  throw error(concat(cannot_tune(request), "every candidate ",
                     result.untried.empty() ? "" : "that was tried ", "failed.", reasons));
}

/// It takes the labels out of `request`, as there may be a million.
jit::tuning<size_t> ranking_of(tune_request& request, const contenders& all,
                               const tuning_memory& memory) {
  std::vector<bool> is_known(request.candidates.size());
  for (const outcome& each : memory.standings()) is_known[each.first] = true;
  jit::tuning<size_t> result{.ranked = {}, .failed = {}};
  result.untried.reserve(is_known.size() - all.size());
  for (std::size_t place = 0; place < is_known.size(); ++place) {
    const auto found = all.find(place);
    if (found == all.end() || !found->second.is_tried()) {
      result.untried.push_back({place, std::move(request.candidates[place].label), 0,
                                is_known[place] ? "tried in an earlier call" : ""});
      result.complete = result.complete && is_known[place];
    } else {
      const contender& one = found->second;
      (one.is_running() ? result.ranked : result.failed)
          .push_back({place, one.label, one.median().value_or(0), one.failure});
    }
  }
  if (result.ranked.empty()) refuse_failed(request, result);
  std::ranges::stable_sort(result.ranked, {}, &jit::trial<size_t>::milliseconds);
  std::vector<estimate> times;
  for (const auto& row : result.ranked) {
    const std::vector<double>& own = all.at(row.candidate).times.milliseconds;
    times.push_back(estimate_of(own));
    result.timings.push_back({times.back().spread, static_cast<int>(own.size())});
  }
  result.tied = times.size() > 1 && times[0].overlaps(times[1]);
  return result;
}

jit::tuning<size_t> ranking_of(tune_request& request, contenders& all, const tuning_memory& memory,
                               const released_ranking& old) {
  for (auto& [place, one] : all) one.times = {{old.milliseconds[place]}};
  memory.keep_standings(all);
  jit::tuning<size_t> result = ranking_of(request, all, memory);
  std::ranges::transform(result.ranked, result.timings.begin(),
                         [&](const auto& row) { return old.timings[row.candidate]; });
  result.from_cache = true;
  result.tied = old.tied;
  result.note = old.note;
  return result;
}

}  // namespace

jit::tuning<size_t> rank_candidates(tune_request request) {
  require_tunable(request);
  // To wait for the GPU would else end a capture on another stream.
  const sparing_captures sparing(driver());
  trials runs(request);
  tuning_memory memory(request);
  timed_runs timer(runs, memory, request.options);
  contenders all = give_first_runs(request, runs, memory, timer);

  const bool are_all_tried =
      all.size() == request.candidates.size() &&
      std::ranges::all_of(all, [](const auto& any) { return any.second.is_tried(); });
  if (const auto old = are_all_tried ? memory.released(all) : std::nullopt)
    return ranking_of(request, all, memory, *old);

  const bool is_raced = timer.race(all);
  const std::string note = note_on_waiting(all, memory);
  memory.keep_standings(all);
  jit::tuning<size_t> result = ranking_of(request, all, memory);
  result.from_cache = !timer.has_timed();
  result.complete = result.complete && is_raced;
  result.note = note;
  if (!memory.doubt().empty())
    result.note += "This is not remembered, since " + memory.doubt() + ".\n";
  return result;
}

}  // namespace echelon::ECHELON_DETAIL
