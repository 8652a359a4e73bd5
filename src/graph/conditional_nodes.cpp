#include "graph/conditional_nodes.hpp"

#include <echelon/graph/condition.hpp>

namespace echelon::ECHELON_DETAIL {
namespace {

constexpr const char* own_kernels = R"(
.version 8.3
.target sm_50
.address_size 64
.extern .func cudaGraphSetConditional(.param .b64 handle, .param .b32 value);
.visible .entry echelon_restart_condition(.param .b64 handle, .param .b32 initial) {
  .reg .b64 which;
  .reg .b32 value;
  ld.param.b64 which, [handle];
  ld.param.b32 value, [initial];
  call.uni cudaGraphSetConditional, (which, value);
  ret;
}
.visible .entry echelon_end_turn() { ret; }
)";

/// Adds one thread of one of those.
CUgraphNode add_own_kernel(const node_place& place, const char* name, void** arguments) {
  constexpr const char* purpose = "add a kernel of echelon's own to a loop or a branch";
  const sparing_captures sparing(driver());
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): the language makes this thread-safe
  static CUlibrary library = [] {
    CUlibrary loaded = nullptr;
    require(driver().load_library(&loaded, own_kernels, nullptr, nullptr, 0, nullptr, nullptr, 0),
            purpose);
    return loaded;
  }();
  CUkernel kernel = nullptr;
  kernel_call call{};
  call.grid = call.block = {1, 1, 1};
  require(driver().library_kernel(&kernel, library, name), purpose);
  require(driver().kernel_function(&call.function, kernel), purpose);
  CUgraphNodeParams parameters{};
  parameters.type = CU_GRAPH_NODE_TYPE_KERNEL;
  parameters.kernel = parameters_for<CUDA_KERNEL_NODE_PARAMS_v3>(call, arguments);
  CUgraphNode node = nullptr;
  require(place.add(&node, parameters), purpose);
  return node;
}

}  // namespace

// The driver refuses a graph with a handle that no node tests.
condition_handles create_conditions(const stream_scope& scope, const run_outline& run,
                                    CUgraph graph) {
  condition_handles handles(run.conditions.size(), condition_link::idle);
  for (const graph_step& step : run.steps) {
    if (!step.has_body()) continue;
    require(driver().create_condition(&handles[step.item], graph, scope.context(),
                                      run.conditions[step.item].initial ? 1 : 0,
                                      CU_GRAPH_COND_ASSIGN_DEFAULT),
            "create a condition");
  }
  return handles;
}

node_place add_conditional(const stream_scope& scope, const node_place& place,
                           const run_outline& run, size_t index, const condition_handles& handles,
                           CUgraphNode& node) {
  const graph_step& step = run.steps[index];
  CUgraphNodeParams parameters{};
  parameters.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
  parameters.conditional = {
      handles[step.item],
      step.kind == step_kind::loop ? CU_GRAPH_COND_TYPE_WHILE : CU_GRAPH_COND_TYPE_IF, 1, nullptr,
      scope.context()};
  require(place.add(&node, parameters), "add a loop or a branch to the graph");

  // The driver gives a condition its first value only when the outermost graph starts.
  node_place start{parameters.conditional.phGraph_out[0]};
  for (size_t own = 0; own < handles.size(); ++own) {
    CUgraphConditionalHandle handle = handles[own];
    if (run.conditions[own].parent != index + 1 || handle == condition_link::idle) continue;
    u32 initial = run.conditions[own].initial ? 1 : 0;
    void* arguments[] = {&handle, &initial};
    CUgraphNode restart = add_own_kernel(start, "echelon_restart_condition", arguments);
    start = {start.graph};
    start.follow(restart, false);
  }
  return start;
}

void end_turn(CUgraph body, const run_outline& run, size_t index, std::span<const graph_edge> edges,
              std::span<const CUgraphNode> nodes) {
  if (is_chain(run, index)) return;
  std::vector<bool> is_followed(nodes.size());
  for (const graph_edge& edge : edges) {
    if (!edge.programmatic) is_followed[edge.from] = true;
  }
  node_place place{body};
  for (size_t at = index + 1; at < nodes.size(); ++at) {
    if (run.steps[at].parent == index + 1 && nodes[at] != nullptr && !is_followed[at])
      place.follow(nodes[at], false);
  }
  add_own_kernel(place, "echelon_end_turn", nullptr);
}

}  // namespace echelon::ECHELON_DETAIL
