#include "graph/recording.hpp"

#include <algorithm>

#include "graph/captured_step.hpp"
#include "graph/conditions.hpp"
#include "graph/kernel_call.hpp"
#include "graph/transfers.hpp"
#include "support/restoring.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// Of all graphs, since a new one may get the address of an old one.
constinit std::atomic<unsigned long long> runs_begun{0};

}  // namespace

void recording::record(plan& run, const plan* last, CUstream stream,
                       borrowed_function<graph::recorder&> body, bool is_tentative) {
  is_tentative_ = is_tentative;
  has_forked_ = false;
  run_ = &run;
  last_ = last;
  repeated_ = repetition(last != nullptr && last->context_id == run.context_id ? last : nullptr);
  stream_ = stream;
  outer_ = current_observer;
  recorder_.owner_ = this;
  recorder_.run_ = ++runs_begun;
  open_ = {recorder_};
  bodies_ = placed_uses_ = 0;
  const restoring<launch_observer*> observing(current_observer, this);
  const restoring in_body(now_, activity::body);
  body(recorder_);
  repeated_.end(run);
  run.uses.resize(placed_uses_);
  if (!run.unfreed.empty()) {
    refuse_in_graph(
        "a captured step allocates memory that no step of the run frees, and a graph cannot "
        "allocate it again. Free it in a later step, or allocate it before the run");
  }
}

inline recording& recording::open_at(const graph::position& at) {
  recording& self = *at.owner_;
  if (self.now_ == activity::none || at.run_ != self.recorder_.run_) {
    refuse_in_graph(
        "a graph's recorder, or a position from its after, was used when its body had returned. "
        "Add steps only within the body that gets the recorder");
  }
  if (self.now_ == activity::capture) {
    refuse_in_graph(
        "a graph's recorder was used within a captured step. There, launch on the stream that "
        "capture gives");
  }
  if (at.body_ != self.open_.next.body_) {
    refuse_in_graph(
        "a graph's recorder was used within a loop or a branch that it is outside of, or after its "
        "own. Add each step to the recorder that its body gets");
  }
  return self;
}

graph::position recording::after(borrowed_list<graph::node> steps) {
  repeated_.end(*run_);
  has_forked_ = true;
  std::vector<size_t>& all = run_->dependencies;
  graph::position at = open_.next;
  at.follows_latest_ = false;
  at.first_ = all.size();
  for (const graph::node& step : steps) {
    if (step.owner_ != this || step.run_ != at.run_) {
      const std::string given = step.owner_ == nullptr ? "a node that no launch or capture returned"
                                : step.owner_ != this  ? "a node of another graph"
                                                       : "a node of an earlier run";
      refuse_in_graph("after was given " + given + ". It takes only the steps of this run");
    }
    if (step.body_ != at.body_) {
      refuse_in_graph(
          "after was given a node of another body. A step follows only steps of its own, and a "
          "loop or a branch as a whole");
    }
    all.push_back(step.index_);
  }
  const auto own = std::span(all).subspan(at.first_);
  std::ranges::sort(own);
  at.count_ = own.size() - std::ranges::unique(own).size();
  all.resize(at.first_ + at.count_);
  return at;
}

graph::node recording::capture(const graph::position& at, borrowed_function<CUstream> work) {
  repeated_.end(*run_);
  const restoring in_capture(now_, activity::capture);
  return add(at, capture_step(*run_, stream_, work));
}

graph::node recording::copy(const graph::position& at, void* to, const void* from, size_t bytes) {
  return bytes == 0 ? add(at, graph_step{})
                    : add(at, plan_copy(*run_, last_, stream_, to, from, bytes));
}

graph::node recording::fill(const graph::position& at, void* to, const void* value, size_t size,
                            size_t bytes) {
  if (bytes == 0) return add(at, graph_step{});
  const graph::position* next = &at;
  graph::node latest;
  const auto each = [&](const transfer& step) {
    latest = add(*std::exchange(next, &open_.next), step);
  };
  plan_fill(*run_, stream_, address_of(to), value, size, bytes,
            borrowed_function<const transfer&>(&each));
  return latest;
}

graph::node recording::add(const graph::position& at, const transfer& step) {
  run_->transfers.push_back(step);
  return add(at, graph_step{.kind = step_kind::transfer, .item = run_->transfers.size() - 1});
}

struct recording::step_linking final : linking {
  recording& steps;
  const graph::position* at;

  step_linking(recording& of, const graph::position& place, const linked_call& linked)
      : linking(linked, of.stream_), steps(of), at(&place) {
    recorder = &of;
    run = place.run_;
  }

  void use(std::shared_ptr<const void> owner, bool writes) override {
    steps.run_->uses.push_back({owner.get(), writes});
    steps.run_->keep(std::move(owner));
  }

  void mark(CUdeviceptr word) override {
    steps.now_ = activity::marking;
    steps.add(*std::exchange(at, &steps.open_.next), transfer{.to = word,
                                                              .target = memory_facts::at(word),
                                                              .width = 1,
                                                              .unit = sizeof(u32),
                                                              .pitch = sizeof(u32),
                                                              .value = largest<u32>});
  }
};

const graph::position& recording::link_launch(const graph::position& at, const linked_call& call) {
  step_linking launch(*this, at, call);
  launch.complete_all();
  return *launch.at;
}

inline CUstream recording::begin_launch() {
  now_ = activity::launch;
  run_->uses.resize(placed_uses_);  // any others are those of a launch that was refused
  return stream_;
}

inline graph::node recording::add_launch(const graph::position& at, kernel_state& kernel,
                                         const launch_request& request, given_arguments arguments) {
  now_ = activity::body;
  if (at.follows_latest_ && repeated_.takes(kernel, request, arguments)) {
    open_.latest = repeated_.count();
    place_uses();
    return {this, at.run_, at.body_, open_.latest - 1};
  }
  return add_new_launch(at, kernel, request, arguments);
}

[[gnu::noinline]] graph::node recording::add_new_launch(const graph::position& at,
                                                        kernel_state& kernel,
                                                        const launch_request& request,
                                                        given_arguments arguments) {
  plan& run = *run_;
  repeated_.end(run);
  graph_step& step = run.steps.emplace_back(blank_);
  try {
    step.kind = step_kind::kernel;
    step.attributes.first = run.attributes.size();
    admit_call(step.call, kernel, request, run.context_id, run.attributes);
    step.attributes.count = run.attributes.size() - step.attributes.first;
    step.arguments = arguments.append_to(run.arguments);
    if (!run.conditions.empty()) note_conditions(run, step.arguments, arguments.sizes);
    run.keep(kernel.owner());
  } catch (...) {
    run.steps.pop_back();
    throw;
  }
  for (const CUlaunchAttribute& attribute : step.attributes.of(run.attributes))
    run.has_priorities |= attribute.id == CU_LAUNCH_ATTRIBUTE_PRIORITY;
  return place_latest(at);
}

graph::node recording::add(const graph::position& at, const graph_step& step) {
  // Only a launch, or the fill that stands for an empty one, has uses.
  if (now_ != activity::marking) run_->uses.resize(placed_uses_);
  now_ = activity::body;
  repeated_.end(*run_);
  run_->steps.push_back(step);
  return place_latest(at);
}

inline void recording::place_uses() {
  for (; placed_uses_ < run_->uses.size(); ++placed_uses_)
    run_->uses[placed_uses_].step = open_.latest - 1;
}

inline graph::node recording::place_latest(const graph::position& at) {
  const size_t index = run_->steps.size() - 1;
  graph_step& step = run_->steps.back();
  step.parent = open_.parent;
  step.dependencies = {at.first_, at.count_};
  if (at.follows_latest_ && open_.latest != 0) {
    step.dependencies = {run_->dependencies.size(), 1};
    run_->dependencies.push_back(open_.latest - 1);
  }
  open_.latest = index + 1;
  place_uses();
  return {this, at.run_, at.body_, index};
}

const char* recording::objection_to(CUstream stream) {
  // A `to_kernel_argument` is given the run's stream, for work that must come first.
  if (stream == stream_ && now_ != activity::launch) {
    return "it, or a graph that has it, goes to the stream of a run within that run's body, so it "
           "would run ahead of the steps before it. Use the recorder, or the stream that capture "
           "gives";
  }
  if (now_ == activity::capture && capture_of(stream).status == CU_STREAM_CAPTURE_STATUS_NONE) {
    return "it is within a captured step, but on a stream that is not captured, so it would run "
           "ahead of the graph. Use the stream that capture gives";
  }
  return outer_ != nullptr ? outer_->objection_to(stream) : nullptr;
}

void recording::launching(kernel_state& kernel, const launch_request& request, void** arguments) {
  if (const char* objection = objection_to(request.stream)) kernel.refuse(objection);
  if (now_ == activity::capture) run_->keep(kernel.owner());
  if (outer_ != nullptr) outer_->launching(kernel, request, arguments);
}

tuning_code* recording::code_of_tuning() {
  return outer_ != nullptr ? outer_->code_of_tuning() : nullptr;
}

void recording::copying_from(const std::shared_ptr<const std::string>& bytes) {
  if (now_ == activity::capture) run_->add_source(bytes);
  if (outer_ != nullptr) outer_->copying_from(bytes);
}

record_action::record_action(const graph::position& place)
    : at(&place), stream(recording::open_at(place).begin_launch()) {}

graph::node record_action::empty() const {
  skip_launch();
  return recording::open_at(*at).add(*at, graph_step{});
}

void record_action::link(const linked_call& call) {
  at = &recording::open_at(*at).link_launch(*at, call);
}

graph::node record_action::operator()(kernel_state& kernel, const launch_request& request,
                                      void** arguments, const argument_size* sizes) const {
  return recording::open_at(*at).add_launch(*at, kernel, request, {arguments, sizes});
}

}  // namespace echelon::ECHELON_DETAIL

namespace echelon {

graph::node graph::position::capture_step(detail::borrowed_function<CUstream> work) const {
  return detail::recording::open_at(*this).capture(*this, work);
}

graph::node graph::position::copy_step(void* to, const void* from, std::size_t bytes) const {
  return detail::recording::open_at(*this).copy(*this, to, from, bytes);
}

graph::node graph::position::fill_step(void* to, const void* value, std::size_t size,
                                       std::size_t bytes) const {
  return detail::recording::open_at(*this).fill(*this, to, value, size, bytes);
}

graph::node graph::position::body_step(bool repeats, const echelon::condition& test,
                                       detail::borrowed_function<recorder&> body) const {
  return detail::recording::open_at(*this).add_body(
      *this, repeats ? detail::step_kind::loop : detail::step_kind::branch, test, body);
}

condition graph::recorder::condition(bool initial) const {
  return detail::recording::open_at(*this).make_condition(initial);
}

graph::position graph::recorder::after(detail::borrowed_list<node> steps) const {
  return detail::recording::open_at(*this).after(steps);
}

}  // namespace echelon
