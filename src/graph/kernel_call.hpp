#pragma once

// From a launch request to a kernel node.

#include "graph/handles.hpp"
#include "graph/outline.hpp"

namespace echelon::ECHELON_DETAIL {

/// Throws `launch_error` for a misuse of a graph that is no one kernel's fault.
[[noreturn]] void refuse_in_graph(const std::string& message, int code = CUDA_ERROR_INVALID_VALUE);

/// Refuses what a launch on the request's stream, which is of the `context` with that ID, would
/// before it asked the driver. Fills `call`, which is all zeros, and appends the node's attributes
/// to `attributes`.
void admit_call(kernel_call& call, kernel_state& kernel, const launch_request& request,
                unsigned long long context, std::vector<CUlaunchAttribute>& attributes);

/// Whether two values of the attribute `id` agree in the bytes that it uses.
bool same_value(CUlaunchAttributeID id, const CUlaunchAttributeValue& a,
                const CUlaunchAttributeValue& b);

template <class Parameters = CUDA_KERNEL_NODE_PARAMS>
Parameters parameters_for(const kernel_call& call, void** arguments) {
  return {call.function, call.grid.x,       call.grid.y, call.grid.z, call.block.x, call.block.y,
          call.block.z,  call.shared_bytes, arguments,   nullptr,     nullptr,      nullptr};
}

CUgraphNodeType type_of(CUgraphNode node);
CUlaunchAttributeValue attribute_of(CUgraphNode kernel, CUlaunchAttributeID id);
bool is_cooperative(CUgraphNode kernel);
std::vector<CUgraphNode> nodes_of(CUgraph graph);
CUgraph child_of(CUgraphNode node);

/// Calls `visit(node, type)` for the nodes of a graph and of those within it, as they were added.
void for_each_node(CUgraph graph, const auto& visit) {
  for (CUgraphNode node : nodes_of(graph)) {
    const CUgraphNodeType type = type_of(node);
    visit(node, type);
    if (type == CU_GRAPH_NODE_TYPE_GRAPH) for_each_node(child_of(node), visit);
  }
}

/// When an update changes a kernel's grid, the driver leaves its `%nclusterid` as it was, with or
/// without a cluster. Enabling the node anew sets that. `kernel` may lie in a child graph.
CUresult enable_anew(CUgraphExec executable, CUgraphNode kernel);

/// Where a new node goes.
struct node_place {
  CUgraph graph;
  std::vector<CUgraphNode> dependencies{};
  std::vector<CUgraphEdgeData> edges{};

  void follow(CUgraphNode node, bool programmatic);
  CUresult add(CUgraphNode* node, CUgraphNodeParams& parameters) const;
};

/// Throws the cause if the driver refuses. The scope's context gets the node.
CUgraphNode add_call(const stream_scope& scope, const node_place& place, const kernel_call& call,
                     std::span<const CUlaunchAttribute> attributes, void** arguments);

}  // namespace echelon::ECHELON_DETAIL
