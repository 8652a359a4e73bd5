#include <algorithm>
#include <echelon/jit/tune.hpp>

#include "driver/captures.hpp"
#include "driver/facts.hpp"
#include "driver/stream_scope.hpp"
#include "jit/store/released.hpp"
#include "jit/tune/first_runs.hpp"
#include "jit/tune/timed_runs.hpp"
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
  const stream_scope scope(request.stream);
  if (capture_of(request.stream).status != CU_STREAM_CAPTURE_STATUS_NONE ||
      (current_observer != nullptr && current_observer->objection_to(request.stream) != nullptr)) {
    throw error(refusal +
                "its stream is being captured or recorded into a graph, so nothing on it can be "
                "timed. That is left as it was. Tune before it begins, or on another stream");
  }
}

std::string kernels_of(const contender& one) {
  return one.first && one.is_running() ? one.first->fingerprint() : "failed";
}

/// Empty if a record can tell this tuning from every other.
std::string why_not_remembered(const tune_request& request, const std::vector<contender>& all) {
  std::set<std::pair<std::string, std::string>> seen;
  for (const contender& one : all) {
    if (!request.candidates[one.index].identity)
      return one.label + " cannot be told from other values. Give its type an operator<<";
    if (request.has_functions && one.is_running() &&
        !seen.emplace(one.label, kernels_of(one)).second)
      return "two pointers to functions launch the same code. Tune their places in a list instead";
  }
  return "";
}

tuning_identity identity_of(const tune_request& request, const std::vector<contender>& all) {
  digest_builder kernels;
  digest_builder counts;
  digest_builder launches;
  bool is_spread = false;
  for (const contender& one : all) {
    kernels.add(kernels_of(one));
    counts.add(concat(one.first ? one.first->launches : 0));
    if (!one.first || !one.is_running()) continue;
    launches.add_all(one.first->whole_launches).add(one.recorded.outline());
    is_spread = is_spread || one.first->uses_other_streams;
  }
  const device_facts device = inspect_device(stream_scope(request.stream).device());
  return {request,           device.name, device.multiprocessors, kernels.finish(), counts.finish(),
          launches.finish(), is_spread};
}

jit::tuning<size_t> ranking_of(const tune_request& request, const std::vector<contender>& all,
                               const tuning_times& times) {
  jit::tuning<size_t> result{
      .ranked = {}, .failed = {}, .from_cache = false, .tied = times.tied, .note = times.note};
  for (const contender& one : all) {
    (one.is_running() ? result.ranked
     : one.is_tried() ? result.failed
                      : result.untried)
        .push_back({one.index, one.label, one.is_running() ? times.milliseconds[one.index] : 0,
                    one.failure});
  }
  if (result.ranked.empty()) {
    std::string reasons;
    for (const auto& row : result.failed) reasons += concat('\n', row.label, ": ", row.failure);
    throw error(concat(cannot_tune(request), "every candidate ",
                       result.untried.empty() ? "" : "that the budget allowed ", "failed.",
                       reasons));
  }
  std::ranges::sort(result.ranked, {},
                    [](const auto& row) { return std::pair(row.milliseconds, row.candidate); });
  for (const auto& row : result.ranked) result.timings.push_back(times.timings[row.candidate]);
  return result;
}

}  // namespace

jit::tuning<size_t> rank_candidates(const tune_request& request) {
  require_tunable(request);
  const jit::tune_options& options = request.options;
  // To wait for the GPU would else end a capture on another stream.
  const sparing_captures sparing(driver());
  trials runs(request);
  std::vector<contender> all;
  all.reserve(request.candidates.size());
  for (const candidate_text& text : request.candidates) all.push_back({all.size(), text.label});
  give_first_runs(request, runs, all);

  const bool are_all_tried = std::ranges::all_of(all, &contender::is_tried);
  const jit::cache_options cache = jit::get_cache_options();
  const disk_store disk(cache);
  const bool wants_memory = options.remember && cache.enabled && are_all_tried;
  const std::string doubt = wants_memory ? why_not_remembered(request, all) : "";
  std::optional<tuning_identity> identity;
  if (wants_memory && doubt.empty()) {
    identity.emplace(identity_of(request, all));
    std::optional<tuning_times> old = find_ranking(disk, *identity);
    if (!old) old = adopt_released_ranking(disk, *identity);
    if (old) {
      jit::tuning<size_t> result = ranking_of(request, all, *old);
      result.from_cache = true;
      return result;
    }
  }

  const measurement found = give_timed_runs(runs, all, options.repeats);
  jit::tuning<size_t> result = ranking_of(request, all, found.times);
  result.complete = are_all_tried && found.is_complete;
  if (identity && found.is_complete && found.is_sound) keep_ranking(disk, *identity, found.times);
  if (!doubt.empty()) result.note += "This is not remembered, since " + doubt + ".\n";
  return result;
}

}  // namespace echelon::ECHELON_DETAIL
