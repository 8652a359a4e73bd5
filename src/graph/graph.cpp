// A graph's runs: each is recorded, and then goes to the executable graph or to a capture.

#include "graph/conditions.hpp"
#include "graph/executable.hpp"
#include "graph/kernel_call.hpp"
#include "graph/races.hpp"
#include "graph/recording.hpp"
#include "graph/trial_graph.hpp"
#include "launch/launch_timer.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

class graph_state {
 public:
  /// The graph's hold on this. A run has one too, since its body may destroy the graph.
  std::shared_ptr<graph_state> self;

  void run(CUstream stream, borrowed_function<graph::recorder&> body, const bool* is_whole) {
    const turn only(*this);
    note_stream(stream);
    recording_.record(next_, last_, stream, body, is_whole != nullptr);
    if (is_whole != nullptr && !*is_whole) return;
    require_loops_end(next_);
    if (recording_.has_forked() && has_race(next_, waited_for_)) {
      refuse_in_graph(
          "two steps that may run at once use one grid_value, which one of them writes. Order them "
          "with after, or give each a value of its own");
    }

    const stream_scope scope(stream);
    announce(next_, stream);
    const bool in_capture = add_to_capture(scope, stream, next_);
    if (in_capture) {
      std::swap(captured_, next_);
    } else {
      executable_.adopt(scope, next_);
    }
    set_last(in_capture ? captured_ : executable_.held());
    if (!in_capture) start(scope, stream);
  }

  void launch(CUstream stream) {
    const turn only(*this);
    if (last_ == nullptr) refuse_before_run();
    const stream_scope scope(stream);
    if (scope.id() != last_->context_id) {
      refuse_in_graph(
          "cannot launch the graph on this stream: its last run was for another device or "
          "context, or came before a reset. Call run, which builds it for the stream's",
          CUDA_ERROR_INVALID_CONTEXT);
    }
    announce(*last_, stream);
    if (add_to_capture(scope, stream, *last_)) return;
    if (last_ == &captured_) {
      executable_.adopt(scope, captured_);
      last_ = &executable_.held();
      captured_ = {};
    }
    start(scope, stream);
  }

  // An update changes only the executable graph, so the last run is built anew for whoever asks.
  CUgraph native_handle() {
    const turn only(*this);
    if (last_ == nullptr) return nullptr;
    CUstream stream = last_->context->any_stream();
    if (stream == nullptr) {
      refuse_in_graph("the context of the graph's last run is gone. Call run first",
                      CUDA_ERROR_CONTEXT_IS_DESTROYED);
    }
    if (last_->allocates && last_ != &captured_) return executable_.source();
    if (shown_ == nullptr) {
      owned_graph built = build_graph(stream_scope(stream), *last_).graph;
      share_with(built.get(), last_->kept);
      shown_ = std::move(built);
    }
    return shown_.get();
  }

  [[nodiscard]] graph_statistics statistics() const { return executable_.statistics(); }

  [[nodiscard]] const plan* last() const { return last_; }

  [[noreturn]] static void refuse_before_run() {
    refuse_in_graph("cannot launch the graph: launch repeats the last run. Call run first");
  }

 private:
  /// One call has the graph at a time, and leaves nothing of a run that is over or has failed.
  class turn {
   public:
    explicit turn(graph_state& state) : state_(state) {
      if (state.in_use_.exchange(true, std::memory_order_acquire)) {
        refuse_in_graph(
            "the graph is in use, by the body of its own run or by another thread. Give each a "
            "graph of its own");
      }
    }
    turn(const turn&) = delete;
    turn& operator=(const turn&) = delete;

    ~turn() {
      state_.next_.clear();
      state_.in_use_.store(false, std::memory_order_release);
    }

   private:
    graph_state& state_;
  };

  void note_stream(CUstream stream) {
    const stream_scope scope(stream);
    next_.context_id = scope.id();
    if (next_.context == nullptr || next_.context->id != next_.context_id)
      next_.context = &graph_context::of(scope);
    require(driver().stream_priority(stream, &next_.stream_priority), "read the stream's priority");
  }

  void set_last(plan& run) {
    last_ = &run;
    shown_.reset();
    if (last_ != &captured_) captured_.clear();
    next_.reserve_for(run);
  }

  void start(const stream_scope& scope, CUstream stream) {
    const timed_launch timed(stream);
    executable_.launch(scope, stream);
  }

  static void announce(plan& run, CUstream stream) {
    if (current_observer == nullptr) return;
    for (const auto& source : run.sources) current_observer->copying_from(source);
    std::vector<void*> arguments;
    for (const graph_step& step : run.steps) {
      if (step.kind != step_kind::kernel) continue;
      point_at(step.arguments.of(run.arguments), arguments);
      arguments.push_back(nullptr);
      current_observer->launching(*step.call.kernel,
                                  {stream, step.call.shape(), &no_options, step.call.shared_bytes},
                                  arguments.data());
    }
    if (const char* objection = current_observer->objection_to(stream))
      refuse_in_graph(std::string("cannot launch the graph: ") + objection + '.');
  }

  std::atomic<bool> in_use_{false};
  recording recording_;
  executable executable_;
  plan next_;
  plan captured_;  // the last run, if that went to a capture
  plan* last_ = nullptr;
  owned_graph shown_;
  std::vector<bool> waited_for_;
};

std::string trial_graph::outline() const {
  const plan* const run = own.state_ != nullptr ? own.state_->last() : nullptr;
  std::string text;
  if (run == nullptr) return text;
  for (const graph_step& step : run->steps) {
    if (step.kind != step_kind::empty)
      text += concat(static_cast<int>(step.kind), ':',
                     join(step.dependencies.of(run->dependencies), ","), ' ');
  }
  for (const transfer& each : run->transfers)
    text += concat(each.width, 'x', each.unit, 'x', each.rows, ' ');
  for (const captured_node& each : run->captured_nodes)
    text += concat(each.type, ':', by(each.grid), ' ');
  return text;
}

}  // namespace echelon::ECHELON_DETAIL

namespace echelon {

graph::~graph() {
  if (state_ != nullptr) std::exchange(state_->self, nullptr);
}

graph& graph::operator=(graph&& other) noexcept {
  graph taken(std::move(other));
  std::swap(state_, taken.state_);
  return *this;
}

void graph::run_body(CUstream stream, detail::borrowed_function<recorder&> body,
                     const bool* is_whole) {
  const auto held = state_ != nullptr ? state_->self : std::make_shared<detail::graph_state>();
  if (state_ == nullptr) {
    state_ = held.get();
    state_->self = held;
  }
  held->run(stream, body, is_whole);
}

void graph::launch_again(CUstream stream) {
  if (state_ == nullptr) detail::graph_state::refuse_before_run();
  state_->launch(stream);
}

graph_statistics graph::statistics() const {
  return state_ == nullptr ? graph_statistics{} : state_->statistics();
}

CUgraph graph::native_handle() const {
  return state_ == nullptr ? nullptr : state_->native_handle();
}

}  // namespace echelon
