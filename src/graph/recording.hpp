#pragma once

#include <echelon/graph/graph.hpp>

#include "graph/repetition.hpp"
#include "launch/kernel_state.hpp"

namespace echelon::ECHELON_DETAIL {

/// Turns the calls of a graph's body into a plan. It lives as long as the graph, so that it can
/// refuse a recorder that is used late.
class recording final : launch_observer {
 public:
  /// Fills `run`, which is empty but for its context and priority. `last` may be null.
  void record(plan& run, const plan* last, CUstream stream,
              borrowed_function<graph::recorder&> body, bool is_tentative);

  /// Throws unless the position's body is running, and outside any captured step.
  static recording& open_at(const graph::position& at);

  /// Whether the last body called `after`. Else its steps run one by one.
  [[nodiscard]] bool has_forked() const { return has_forked_; }

  graph::position after(borrowed_list<graph::node> steps);
  graph::node capture(const graph::position& at, borrowed_function<CUstream> work);
  graph::node copy(const graph::position& at, void* to, const void* from, size_t bytes);
  graph::node fill(const graph::position& at, void* to, const void* value, size_t size,
                   size_t bytes);

  condition make_condition(bool initial);
  graph::node add_body(const graph::position& at, step_kind kind, const condition& test,
                       borrowed_function<graph::recorder&> body);

  // A launch begins, converts and links its arguments, and then calls one of the last two.
  CUstream begin_launch();
  /// Gives the launch's position, which is another one if that adds steps.
  const graph::position& link_launch(const graph::position& at, const linked_call& call);
  graph::node add_launch(const graph::position& at, kernel_state& kernel,
                         const launch_request& request, given_arguments arguments);
  graph::node add(const graph::position& at, const graph_step& step);

 private:
  enum class activity : unsigned char { none, body, launch, marking, capture };

  /// The body that steps now go to: the run's own, or that of a loop or a branch.
  struct open_body {
    graph::recorder next;  // follows its latest step
    size_t parent = outermost;
    size_t latest = 0;  // that step's index and 1
  };

  struct step_linking;

  /// Hears of the launches on streams that the body makes.
  void launching(kernel_state& kernel, const launch_request& request, void** arguments) override;
  tuning_code* code_of_tuning() override;
  [[nodiscard]] bool is_tentative() const override { return is_tentative_; }
  const char* objection_to(CUstream stream) override;
  void copying_from(const std::shared_ptr<const std::string>& bytes) override;

  graph::node add(const graph::position& at, const transfer& step);
  graph::node add_new_launch(const graph::position& at, kernel_state& kernel,
                             const launch_request& request, given_arguments arguments);

  /// The index of a condition that a new loop or branch may have.
  [[nodiscard]] size_t admit_condition(const condition_link& given) const;

  /// Gives the step that was just added its dependencies.
  graph::node place_latest(const graph::position& at);
  /// Makes the uses that have no step yet the latest one's.
  void place_uses();

  // A launch fills a copy of this in place. Zeroing a step, or making one elsewhere and moving it,
  // takes as long as all the rest of recording it.
  graph_step blank_;
  graph::recorder recorder_;
  open_body open_;
  size_t bodies_ = 0;
  size_t placed_uses_ = 0;
  activity now_ = activity::none;
  bool is_tentative_ = false;
  bool has_forked_ = false;
  plan* run_ = nullptr;
  const plan* last_ = nullptr;
  CUstream stream_ = nullptr;
  launch_observer* outer_ = nullptr;
  repetition repeated_;
};

}  // namespace echelon::ECHELON_DETAIL
