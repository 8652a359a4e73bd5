#include "graph/native_graph.hpp"

#include <algorithm>

#include "graph/argument_words.hpp"
#include "graph/conditional_nodes.hpp"
#include "graph/difference.hpp"
#include "graph/kernel_call.hpp"
#include "graph/transfers.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// With `moves`, the parent takes the child itself, since the driver cannot copy it.
CUgraphNode add_child(const node_place& place, owned_graph& child, bool moves) {
  if (child == nullptr) {
    refuse_in_graph(
        "a captured step of the graph's last run allocates memory, so that run can be part of only "
        "one CUDA graph, and it is. Call run again");
  }
  CUgraphNodeParams parameters{};
  parameters.type = CU_GRAPH_NODE_TYPE_GRAPH;
  parameters.graph.graph = child.get();
#if CUDA_VERSION >= 12090
  if (moves) parameters.graph.ownership = CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE;
#endif
  CUgraphNode node = nullptr;
  const CUresult status = place.add(&node, parameters);
  require(status, moves ? "add a captured step that allocates memory, which needs CUDA 12.9"
                        : "add a captured step to the graph");
  // NOLINTNEXTLINE(bugprone-unused-return-value): the parent owns it
  if (moves) static_cast<void>(child.release());
  return node;
}

/// As on a stream, a kernel with no priority of its own has the stream's.
void collect_attributes(const run_outline& run, const graph_step& step,
                        std::vector<CUlaunchAttribute>& attributes) {
  const auto own = step.attributes.of(run.attributes);
  attributes.assign(own.begin(), own.end());
  if (run.stream_priority == 0 ||
      std::ranges::count(own, CU_LAUNCH_ATTRIBUTE_PRIORITY, &CUlaunchAttribute::id) != 0)
    return;
  attributes.emplace_back().id = CU_LAUNCH_ATTRIBUTE_PRIORITY;
  attributes.back().value.priority = run.stream_priority;
}

}  // namespace

native_graph build_graph(const stream_scope& scope, plan& whole, run_outline& run) {
  CUgraph graph = nullptr;
  require(driver().create_graph(&graph, 0), "create a graph");
  native_graph built{{graph, {whole.context}},
                     std::vector<CUgraphNode>(run.steps.size()),
                     create_conditions(scope, run, graph)};
  std::vector<node_place> starts(run.steps.size() + 1, {graph});  // of each body
  std::vector<u64> room;
  const std::span<u64> words = arguments_with(built.handles, run, room);
  const std::vector<graph_edge> edges = edges_of(run);
  auto edge = edges.begin();
  std::vector<CUlaunchAttribute> attributes;
  std::vector<void*> pointers;
  for (size_t index = 0; index < run.steps.size(); ++index) {
    const graph_step& step = run.steps[index];
    node_place place{starts[step.parent].graph};
    for (; edge != edges.end() && edge->to == index; ++edge)
      place.follow(built.nodes[edge->from], edge->programmatic);
    if (place.dependencies.empty()) place = starts[step.parent];
    if (step.kind == step_kind::captured) {
      built.nodes[index] = add_child(place, whole.captures[step.item], run.allocates);
    } else if (step.kind == step_kind::transfer) {
      CUgraphNodeParams parameters = parameters_for(run.transfers[step.item], scope);
      require(place.add(&built.nodes[index], parameters),
              "add a copy or a fill, each of whose ranges must lie within one allocation");
    } else if (step.kind == step_kind::kernel) {
      collect_attributes(run, step, attributes);
      built.nodes[index] = add_call(scope, place, step.call, attributes,
                                    point_at(step.arguments.of(words), pointers));
    } else if (step.has_body()) {
      starts[index + 1] =
          add_conditional(scope, place, run, index, built.handles, built.nodes[index]);
    }
  }
  for (size_t index = 0; index < run.steps.size(); ++index) {
    if (run.steps[index].kind == step_kind::loop)
      end_turn(starts[index + 1].graph, run, index, edges, built.nodes);
  }
  return built;
}

bool add_to_capture(const stream_scope& scope, CUstream stream, plan& run) {
  constexpr const char* purpose = "add the graph to the stream's capture";
  const auto [capture, into, ends] = capture_of(stream);
  if (capture == CU_STREAM_CAPTURE_STATUS_NONE) return false;
  if (capture != CU_STREAM_CAPTURE_STATUS_ACTIVE)
    require(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, purpose);

  if (std::ranges::any_of(run.steps, &graph_step::has_body)) {
    refuse_in_graph(
        "the graph has a loop or a branch, and a stream that is being captured would take it as a "
        "child graph, in which CUDA allows none. Run it outside the capture");
  }

  // Only a kernel can start early, so the edges to this node are ordinary ones.
  node_place place{into};
  for (CUgraphNode end : ends) place.follow(end, false);
  native_graph built = build_graph(scope, run);
  share_with(into, run.kept);
  CUgraphNode node = add_child(place, built.graph, run.allocates);
  require(driver().set_capture_ends(stream, &node, nullptr, 1, CU_STREAM_SET_CAPTURE_DEPENDENCIES),
          purpose);
  return true;
}

}  // namespace echelon::ECHELON_DETAIL
