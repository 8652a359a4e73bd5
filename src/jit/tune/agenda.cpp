#include "jit/tune/agenda.hpp"

#include <algorithm>
#include <utility>

namespace echelon::ECHELON_DETAIL {

agenda::agenda(const tune_request& request, const tuning_memory& memory)
    : is_given_(request.candidates.size()),
      trials_left_(
          static_cast<std::size_t>(request.options.trials.value_or(std::ssize(is_given_)))) {
  if (!request.options.budget && trials_left_ >= is_given_.size()) return;
  std::ranges::copy(memory.standings(), std::back_inserter(to_revisit_));
  // A tuning that has nothing left to choose writes nothing.
  search_.emplace(request.axes(), to_revisit_.size() < is_given_.size() ? memory.draw_seed() : 1);
  first_.assign(memory.neighbours().begin(), memory.neighbours().end());
  first_.push_back(0);
}

std::optional<std::size_t> agenda::next(bool prefers_new) {
  if (left() == 0) return {};
  if (!search_) return give(given_);
  jit::search& search = *search_;
  if (!prefers_new) {
    const std::optional<std::size_t> old = revisit();
    if (old || !revisiting_.empty()) return old;
  }
  if (confirmed_ > 0 && !std::exchange(is_guided_, true)) {
    for (const outcome& old : to_revisit_) {
      if (!is_given_[old.first]) report(old);
      std::erase(first_, old.first);
    }
  }

  for (; !first_.empty(); first_.pop_front()) {
    if (!is_given_[first_.front()]) return give(first_.front());
  }
  for (std::vector<std::size_t> chosen; !(chosen = search.next(1)).empty();) {
    if (!is_given_[chosen.front()]) return give(chosen.front());
  }
  return revisit();
}

std::optional<std::size_t> agenda::revisit() {
  // After a change to the code each needs a compile, so few are started until that is ruled out.
  for (; !to_revisit_.empty() && revisiting_.size() <= confirmed_; to_revisit_.pop_front()) {
    const auto [place, time] = to_revisit_.front();
    if (is_given_[place]) continue;
    revisiting_[place] = time.has_value();
    return give(place);
  }
  return {};
}

std::size_t agenda::give(std::size_t place) {
  is_given_[place] = true;
  ++given_;
  --trials_left_;
  return place;
}

void agenda::settle(const contender& one) {
  report({one.index, one.median()});
  const auto old = revisiting_.extract(one.index);
  if (one.is_inherited || (!old.empty() && !one.is_running())) {
    ++trials_left_;
    ++confirmed_;
  } else if (!old.empty() && old.mapped()) {
    to_revisit_.clear();
  }
}

void agenda::report(const outcome& known) {
  // The GPU's clock may not have ticked.
  if (search_)
    search_->report(known.first,
                    known.second ? std::optional(std::max(*known.second, 1e-6)) : std::nullopt);
}

std::size_t agenda::left() const { return std::min(trials_left_, is_given_.size() - given_); }

}  // namespace echelon::ECHELON_DETAIL
