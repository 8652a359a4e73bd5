#include "jit/tune/tuning_memory.hpp"

#include "driver/stream_scope.hpp"
#include "jit/support/digest.hpp"
#include "jit/tune/trials.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

tuning_memory::tuning_memory(const tune_request& request) : request_(request) {
  const jit::cache_options cache = jit::get_cache_options();
  if (!request.options.remember || !cache.enabled) return;
  for (const candidate_text& one : request.candidates) {
    if (one.identity) continue;
    doubt_ = one.label + " cannot be told from other values. Give its type an operator<<";
    return;
  }
  const device_facts device = inspect_device(stream_scope(request.stream).device());
  own_.reset(new records{device,
                         {cache, device.name, device.multiprocessors, request.name},
                         candidate_keys(request.candidates)});

  const jit::problem_size& problem = request.options.problem;
  if (problem.numbers.empty()) return;
  const std::vector<solved_problem> solved = solved_problems(own_->store, own_->keys);
  if (const std::string why = fault_of(problem, solved); !why.empty())
    throw error(cannot_tune(request) + why);
  for (const solved_problem* other : by_nearness(solved, problem, request.name)) {
    if (other->size != problem && !other->ranking.empty() && neighbours_.size() < 4)
      neighbours_.push_back(other->ranking.front());
  }
}

std::vector<outcome> tuning_memory::standings() const {
  std::vector<outcome> all;
  if (!own_) return all;
  for (const standing& one : own_->store.standings(request_.options.problem)) {
    if (const auto place = own_->keys.place_of(one.candidate))
      all.emplace_back(*place, one.milliseconds);
  }
  return all;
}

void tuning_memory::recall(contender& one) {
  if (!own_ || !one.first) return;
  const std::string code = one.first->fingerprint();
  if (request_.has_functions) {
    if (const auto [twin, is_new] = functions_.try_emplace({one.label, code}, &one); !is_new) {
      doubt_ =
          "two pointers to functions launch the same code. Tune their places in a list instead";
      forget(*twin->second);
      twin->second->times = {};
      own_.reset();
      return;
    }
  }
  const std::string& work = work_[one.index] =
      digest_builder()
          .add(concat(own_->keys.of(one.index), ' ', one.first->launches, ' ', request_.is_recorded,
                      request_.options.cold_cache),
               code, one.recorded.outline())
          .add_all(one.first->whole_launches)
          .finish();
  one.times = own_->store.times(request_.options.problem, work);
  one.is_inherited = !one.times.milliseconds.empty();
}

void tuning_memory::keep(const contender& one) const {
  if (const auto work = work_.find(one.index); own_ && work != work_.end()) {
    own_->store.keep_times(request_.options.problem, work->second,
                           one.is_running() ? one.times : run_times());
  }
}

void tuning_memory::forget(const contender& one) {
  keep({one.index, one.label});
  work_.erase(one.index);
}

void tuning_memory::keep_standings(const contenders& all) const {
  if (!own_) return;
  std::vector<standing> fresh;
  for (const auto& [place, one] : all) {
    if (!one.failure.empty()) {
      fresh.push_back({own_->keys.of(place), std::nullopt});
    } else if (one.first && work_.contains(place)) {
      // An edit that leaves this one's code as it was may have changed any other's.
      fresh.push_back({own_->keys.of(place), one.median(),
                       digest_builder().add(work_.at(place)).add_all(one.first->recipes).finish()});
    }
  }
  own_->store.add_standings(request_.options.problem, fresh);
}

std::optional<released_ranking> tuning_memory::released(const contenders& all) const {
  if (!own_) return {};
  digest_builder kernels;
  digest_builder counts;
  digest_builder launches;
  bool is_spread = false;
  for (const auto& [place, one] : all) {
    counts.add(concat(one.first ? one.first->launches : 0));
    kernels.add(one.first && one.is_running() ? one.first->fingerprint() : "failed");
    if (!one.first || !one.is_running()) continue;
    launches.add_all(one.first->whole_launches);
    is_spread = is_spread || one.first->uses_other_streams;
  }
  return adopt_released_ranking(own_->store.disk,
                                {request_, own_->device.name, own_->device.multiprocessors,
                                 kernels.finish(), counts.finish(), launches.finish(), is_spread});
}

}  // namespace echelon::ECHELON_DETAIL
