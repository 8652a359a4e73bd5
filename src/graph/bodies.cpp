// How a recording takes conditions, loops and branches.

#include "graph/conditions.hpp"
#include "graph/kernel_call.hpp"
#include "graph/recording.hpp"

namespace echelon::ECHELON_DETAIL {

condition recording::make_condition(bool initial) {
  repeated_.end(*run_);
  condition made;
  made.link_ = {link(&condition_source()), recorder_.run_, run_->conditions.size(), this};
  run_->conditions.push_back({open_.parent, initial});
  return made;
}

size_t recording::admit_condition(const condition_link& given) const {
  if (given.owner != this || given.run != recorder_.run_) {
    refuse_in_graph(
        "a loop or a branch was given a condition of another graph, of an earlier run or of none. "
        "Make it within this run's body");
  }
  size_t parent = open_.parent;
  while (parent > run_->conditions[given.handle].parent) parent = run_->steps[parent - 1].parent;
  if (parent != run_->conditions[given.handle].parent) {
    refuse_in_graph(
        "a loop or a branch was given a condition of a body that has ended. Make it outside that "
        "body");
  }
  if (std::ranges::any_of(run_->steps, [&](const graph_step& step) {
        return step.has_body() && step.item == given.handle;
      })) {
    refuse_in_graph(
        "a condition was given to a second loop or branch, but CUDA lets it decide only one. Make "
        "another, and set both");
  }
  return given.handle;
}

graph::node recording::add_body(const graph::position& at, step_kind kind, const condition& test,
                                borrowed_function<graph::recorder&> body) {
  const size_t item = admit_condition(test.link_);
  const open_body before = open_;
  const size_t uses_before = placed_uses_;
  const size_t index = run_->steps.size();
  const graph::node whole = add(at, graph_step{.kind = kind, .item = item});
  const open_body after = open_;
  open_.next.body_ = ++bodies_;
  open_.parent = index + 1;
  open_.latest = 0;
  try {
    graph::recorder inner = open_.next;
    body(inner);
    require_fit_for_body(*run_, index);
  } catch (...) {
    run_->steps.resize(index);
    placed_uses_ = uses_before;
    for (planned_condition& each : run_->conditions) {
      if (each.parent > index) each.parent = largest<size_t>;
    }
    open_ = before;
    throw;
  }
  open_ = after;
  return whole;
}

}  // namespace echelon::ECHELON_DETAIL
