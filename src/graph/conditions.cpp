#include "graph/conditions.hpp"

#include <echelon/graph/condition.hpp>

#include "graph/kernel_call.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

struct conditions final : link_source {
  void complete(link& argument, linking& launch) override {
    auto& given = reinterpret_cast<condition_link&>(argument);
    if (launch.recorder == nullptr) {
      launch.refuse(
          "it was given a condition, which works only in a launch on its graph's recorder, and not "
          "on a stream or in a captured step");
    }
    if (given.owner != launch.recorder || given.run != launch.run) {
      launch.refuse(
          "it was given a condition of another graph or of an earlier run. Make it within this "
          "run's body");
    }
    given.start.source = nullptr;
    given.run = 0;
  }
};

/// The steps within the loop or branch at `index`, at any depth.
std::span<const graph_step> steps_in(const run_outline& run, size_t index) {
  const auto later = std::span(run.steps).subspan(index + 1);
  return {later.begin(), std::ranges::find_if(
                             later, [&](const graph_step& step) { return step.parent <= index; })};
}

bool takes_condition(const run_outline& run, const graph_step& step, size_t condition) {
  return std::ranges::any_of(run.condition_words, [&](size_t word) {
    return word - step.arguments.first < step.arguments.count && run.arguments[word] == condition;
  });
}

}  // namespace

link_source& condition_source() {
  static constinit conditions source;
  return source;
}

void note_conditions(run_outline& run, slice words, const argument_size* sizes) {
  for (size_t at = words.first; at < words.first + words.count; at += 1 + run.arguments[at]) {
    if (sizes++->is_linked && run.arguments[at + 1] == 0)
      run.condition_words.push_back(at + 1 + offsetof(condition_link, handle) / sizeof(u64));
  }
}

bool is_chain(const run_outline& run, size_t index) {
  std::vector<std::vector<size_t>> latest(run.steps.size() + 1);  // in each body
  return std::ranges::all_of(steps_in(run, index), [&](const graph_step& step) {
    const bool follows_latest =
        std::ranges::equal(step.dependencies.of(run.dependencies), latest[step.parent]);
    latest[step.parent] = {++index};
    return follows_latest && !step.call.overlaps && step.captured_nodes.count <= 1;
  });
}

void require_loops_end(const run_outline& run) {
  if (run.conditions.empty()) return;
  for (size_t index = 0; index < run.steps.size(); ++index) {
    if (run.steps[index].kind != step_kind::loop) continue;
    if (std::ranges::none_of(steps_in(run, index), [&](const graph_step& step) {
          return takes_condition(run, step, run.steps[index].item);
        })) {
      refuse_in_graph(
          "a repeat_while could never end: no launch in its body has its condition as an argument, "
          "or each that does has an empty grid");
    }
  }
}

void require_fit_for_body(const plan& run, size_t first) {
  const auto is_allowed = [](const captured_node& node) {
    return node.type == CU_GRAPH_NODE_TYPE_KERNEL || node.type == CU_GRAPH_NODE_TYPE_MEMCPY ||
           node.type == CU_GRAPH_NODE_TYPE_MEMSET || node.type == CU_GRAPH_NODE_TYPE_EMPTY ||
           node.type == CU_GRAPH_NODE_TYPE_GRAPH;
  };
  for (const graph_step& step : std::span(run.steps).subspan(first)) {
    if (!std::ranges::all_of(step.captured_nodes.of(run.captured_nodes), is_allowed)) {
      refuse_in_graph(
          "a captured step in a loop or a branch allocates, frees, calls the host or uses an "
          "event, but CUDA allows only kernels, copies and fills there");
    }
    if (step.kind != step_kind::transfer) continue;
    if (const transfer& moved = run.transfers[step.item];
        moved.target.type == 0 || (moved.unit == 0 && moved.source.type == 0)) {
      refuse_in_graph(
          "a copy in a loop or a branch has pageable memory, which CUDA does not allow there. Use "
          "pinned memory, as from cudaMallocHost, or copy before or after it");
    }
  }
}

std::span<u64> arguments_with(const condition_handles& handles, run_outline& run,
                              std::vector<u64>& room) {
  if (run.condition_words.empty()) return run.arguments;
  room = run.arguments;
  for (const size_t word : run.condition_words) room[word] = handles[room[word]];
  return room;
}

}  // namespace echelon::ECHELON_DETAIL
