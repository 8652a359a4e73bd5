#include "graph/difference.hpp"

#include <algorithm>
#include <cstring>

namespace echelon::ECHELON_DETAIL {
namespace {

/// The step at one index of a run.
struct step_in {
  const run_outline& run;
  const graph_step& step;

  step_in(const run_outline& of, size_t index) : run(of), step(of.steps[index]) {}

  [[nodiscard]] bool is_empty() const { return step.kind == step_kind::empty; }
  [[nodiscard]] auto dependencies() const { return step.dependencies.of(run.dependencies); }
  [[nodiscard]] auto attributes() const { return step.attributes.of(run.attributes); }
  [[nodiscard]] auto arguments() const { return step.arguments.of(run.arguments); }
  [[nodiscard]] auto nodes() const { return step.captured_nodes.of(run.captured_nodes); }
  [[nodiscard]] const transfer& moved() const { return run.transfers[step.item]; }
};

template <class T>
bool same_bytes(std::span<const T> a, std::span<const T> b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size_bytes()) == 0);
}

bool attribute_fits(const CUlaunchAttribute& built, const CUlaunchAttribute& next) {
  const bool is_fixed = built.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION ||
                        built.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE ||
                        built.id == CU_LAUNCH_ATTRIBUTE_PRIORITY;
  return built.id == next.id && (!is_fixed || same_bytes<char>(built.value.pad, next.value.pad));
}

/// The driver reports success for some updates that it does not make. It keeps an attribute that
/// the new launch lacks, a cluster of one block, and the cluster that an earlier kernel declared.
bool kernel_fits(step_in built, step_in next) {
  const kernel_call& old = built.step.call;
  const kernel_call& now = next.step.call;
  return old.overlaps == now.overlaps && old.declares_cluster == now.declares_cluster &&
         (!now.declares_cluster || old.function == now.function) &&
         std::ranges::equal(built.attributes(), next.attributes(), attribute_fits);
}

bool node_fits(captured_node built, const captured_node& next) {
  built.grid = next.grid;
  return built == next;
}

bool step_fits(const graph_structure& structure, size_t index, step_in next) {
  const step_in built(structure.run, index);
  if (built.step.parent != next.step.parent ||
      !std::ranges::equal(built.dependencies(), next.dependencies(), std::equal_to()))
    return false;
  switch (built.step.kind) {
    case step_kind::empty: return next.is_empty();
    case step_kind::kernel:
      if (next.is_empty()) return !structure.must_run[index];
      return next.step.kind == step_kind::kernel && kernel_fits(built, next);
    case step_kind::captured:
      return next.step.kind == step_kind::captured &&
             std::ranges::equal(built.nodes(), next.nodes(), node_fits);
    case step_kind::transfer:
      return next.step.kind == step_kind::transfer && built.moved().unit == next.moved().unit &&
             built.moved().target.type == next.moved().target.type &&
             built.moved().source.type == next.moved().source.type;
    case step_kind::loop:
    case step_kind::branch:
      return next.step.kind == built.step.kind && next.step.item == built.step.item;
  }
  return false;
}

/// A captured step always differs. Even the same address may be another allocation by now.
bool step_differs(step_in held, step_in next) {
  if (held.is_empty() || next.is_empty()) return held.step.kind != next.step.kind;
  if (next.step.kind == step_kind::transfer) return held.moved() != next.moved();
  const kernel_call& old = held.step.call;
  const kernel_call& now = next.step.call;
  return next.step.kind == step_kind::captured || old.function != now.function ||
         old.grid != now.grid || old.block != now.block || old.shared_bytes != now.shared_bytes ||
         !same_bytes(held.arguments(), next.arguments());
}

/// A quick answer for the usual run, which is otherwise found to be the same step by step.
bool repeats(const run_outline& held, const run_outline& next) {
  return held.arguments == next.arguments && held.dependencies == next.dependencies &&
         same_bytes<graph_step>(held.steps, next.steps) &&
         same_bytes<CUlaunchAttribute>(held.attributes, next.attributes) &&
         held.captured_nodes == next.captured_nodes && held.transfers == next.transfers;
}

bool runs_fit(const run_outline& built, const run_outline& next) {
  const bool priorities_fit =
      built.has_priorities ? built.stream_priority == next.stream_priority : !next.has_priorities;
  return built.steps.size() == next.steps.size() && built.context_id == next.context_id &&
         !built.allocates && !next.allocates && priorities_fit &&
         built.conditions == next.conditions;
}

}  // namespace

std::vector<graph_edge> edges_of(const run_outline& run) {
  std::vector<graph_edge> edges;
  std::vector<std::vector<size_t>> behind_empty(run.steps.size());
  std::vector<size_t> sources;
  const auto kind = [&](size_t index) { return run.steps[index].kind; };
  for (size_t to = 0; to < run.steps.size(); ++to) {
    sources.clear();
    for (const size_t from : step_in(run, to).dependencies()) {
      if (kind(from) != step_kind::empty) sources.push_back(from);
      sources.insert(sources.end(), behind_empty[from].begin(), behind_empty[from].end());
    }
    std::ranges::sort(sources);
    sources.erase(std::ranges::unique(sources).begin(), sources.end());
    if (kind(to) == step_kind::empty) {
      behind_empty[to] = sources;
      continue;
    }
    for (const size_t from : sources)
      edges.push_back({from, to, run.steps[to].call.overlaps && kind(from) == step_kind::kernel});
  }
  return edges;
}

run_outline with_stand_ins(run_outline run) {
  const auto donor = std::ranges::find_if(run.steps, [](const graph_step& step) {
    return step.kind == step_kind::kernel && step.call.cluster.x == 0 &&
           !step.call.declares_cluster;
  });
  if (donor == run.steps.end() || run.allocates) return run;
  graph_step stand_in = *donor;
  stand_in.attributes = {};
  stand_in.call.overlaps = false;

  std::vector<bool> precedes_overlap(run.steps.size());
  for (size_t index = run.steps.size(); index-- > 0;) {
    graph_step& step = run.steps[index];
    if (step.kind == step_kind::empty && !precedes_overlap[index]) {
      stand_in.parent = step.parent;
      stand_in.dependencies = step.dependencies;
      step = stand_in;
    }
    if (step.kind != step_kind::empty && !step.call.overlaps) continue;
    for (const size_t earlier : step.dependencies.of(run.dependencies))
      precedes_overlap[earlier] = true;
  }
  return run;
}

graph_structure::graph_structure(run_outline built)
    : run(std::move(built)), must_run(run.steps.size()) {
  for (const graph_edge& edge : edges_of(run)) {
    if (edge.programmatic) must_run[edge.from] = must_run[edge.to] = true;
  }
  for (size_t index = 0; index < run.steps.size(); ++index) {
    if (std::ranges::count(step_in(run, index).attributes(), CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
                           &CUlaunchAttribute::id) != 0)
      must_run[index] = true;
  }
}

revision compare(const graph_structure& built, const run_outline& held, const run_outline& next,
                 std::vector<size_t>& changed) {
  changed.clear();
  if (!runs_fit(built.run, next)) return revision::rebuild;
  if (repeats(held, next)) {
    for (size_t index = 0; index < next.steps.size(); ++index) {
      if (next.steps[index].kind == step_kind::captured) changed.push_back(index);
    }
    return revision::nodes;
  }

  bool new_attributes = false;
  bool disables = false;
  for (size_t index = 0; index < next.steps.size(); ++index) {
    const step_in first(built.run, index);
    const step_in old(held, index);
    const step_in now(next, index);
    if (!step_fits(built, index, now)) return revision::rebuild;
    const bool reattributed = !now.is_empty() && !same_bytes(first.attributes(), now.attributes());
    if (reattributed || step_differs(old, now)) changed.push_back(index);
    new_attributes |= reattributed;
    disables |= !first.is_empty() && (old.is_empty() || now.is_empty());
  }
  if (!new_attributes) return revision::nodes;
  // An update of the whole pairs the nodes of two graphs, and leaves a disabled one so. The second
  // graph would have other handles for its conditions.
  return disables || !next.conditions.empty() ? revision::rebuild : revision::attributes;
}

bool changes_grid(const run_outline& held, const run_outline& next, size_t index) {
  const step_in old(held, index);
  const step_in now(next, index);
  if (old.is_empty() || now.is_empty()) return false;
  return old.step.call.grid != now.step.call.grid || !std::ranges::equal(old.nodes(), now.nodes());
}

}  // namespace echelon::ECHELON_DETAIL
