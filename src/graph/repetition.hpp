#pragma once

#include "graph/argument_words.hpp"
#include "graph/plan.hpp"
#include "launch/kernel_state.hpp"

namespace echelon::ECHELON_DETAIL {

/// Most bodies begin with the chain of plain launches that they had last time. Those were admitted
/// then, so they are only compared and counted, and then copied all at once.
class repetition {
 public:
  repetition() = default;
  explicit repetition(const plan* last) : last_(last) {}

  [[nodiscard]] size_t count() const { return count_; }

  /// Counts a launch that follows the latest step, if it is the last run's next one.
  bool takes(const kernel_state& kernel, const launch_request& request, given_arguments arguments) {
    if (last_ == nullptr || count_ == last_->steps.size()) return false;
    const graph_step& step = last_->steps[count_];
    const launch_shape& shape = request.shape;
    const auto same = [](const coordinates<u32>& old, const coordinates<u64>& now) {
      return old.x == now.x && old.y == now.y && old.z == now.z;
    };
    if (step.call.kernel != &kernel || request.has_attributes || shape.clustered ||
        !is_plain(step) || !same(step.call.blocks, shape.grid) ||
        !same(step.call.block, shape.block) || step.call.shared_bytes != request.shared_bytes ||
        !arguments.equal(step.arguments.of(last_->arguments).data()))
      return false;
    ++count_;
    return true;
  }

  /// Gives `run`, which is still empty, the launches that were counted. No more are after that.
  void end(plan& run) {
    const plan* last = std::exchange(last_, nullptr);
    if (last == nullptr || count_ == 0) return;
    const auto copy = [](auto& to, const auto& from, slice latest) {
      to.assign(from.data(), from.data() + latest.first + latest.count);
    };
    copy(run.steps, last->steps, {0, count_});
    copy(run.dependencies, last->dependencies, run.steps.back().dependencies);
    copy(run.arguments, last->arguments, run.steps.back().arguments);
    if (last->kept.empty()) return;
    for (const graph_step& step : run.steps) run.keep(step.call.kernel->owner());
  }

 private:
  /// Whether it has only what a plain launch on the recorder gets, in the same places.
  [[nodiscard]] bool is_plain(const graph_step& step) const {
    const auto [first, count] = step.dependencies;
    const bool follows_latest =
        count_ == 0 ? first + count == 0
                    : count == 1 && first == count_ - 1 && last_->dependencies[first] == first;
    return follows_latest && step.attributes.first + step.attributes.count == 0 &&
           !step.call.overlaps;
  }

  const plan* last_ = nullptr;
  size_t count_ = 0;
};

}  // namespace echelon::ECHELON_DETAIL
