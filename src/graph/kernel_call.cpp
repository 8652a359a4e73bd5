#include "graph/kernel_call.hpp"

#include <algorithm>
#include <cstring>

#include "launch/driver_launch.hpp"
#include "launch/kernel_state.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// The rest of the value is whatever the caller's stack held.
size_t bytes_in_use(CUlaunchAttributeID id) {
  switch (id) {
    case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
      return offsetof(CUaccessPolicyWindow, missProp) + sizeof(CUaccessProperty);
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION: return sizeof(CUlaunchAttributeValue::clusterDim);
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP: return sizeof(CUlaunchMemSyncDomainMap);
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
    case CU_LAUNCH_ATTRIBUTE_COOPERATIVE:
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN:
    case CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
    case CU_LAUNCH_ATTRIBUTE_PRIORITY: return sizeof(int);
    default: return sizeof(CUlaunchAttributeValue);
  }
}

void take_attribute(const CUlaunchAttribute& given, kernel_call& call,
                    std::vector<CUlaunchAttribute>& attributes) {
  switch (given.id) {
    case CU_LAUNCH_ATTRIBUTE_IGNORE: return;
    case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION:
      call.overlaps = given.value.programmaticStreamSerializationAllowed != 0;
      return;
    case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT:
    case CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT:
      call.kernel->refuse(
          "one of its attributes records an event, which a node of a graph cannot. Order the "
          "nodes by their dependencies, or launch it and its followers in one captured step");
    default:
      CUlaunchAttribute& kept = attributes.emplace_back();
      std::memset(&kept, 0, sizeof kept);
      kept.id = given.id;
      std::memcpy(&kept.value, &given.value, bytes_in_use(given.id));
  }
}

[[gnu::noinline]] void take_attributes(const launch_request& request, bool can_overlap,
                                       kernel_call& call,
                                       std::vector<CUlaunchAttribute>& attributes) {
  const driver_launch launch(request, can_overlap);
  for (const CUlaunchAttribute& given :
       std::span(launch.config()->attrs, launch.config()->numAttrs))
    take_attribute(given, call, attributes);
}

/// Extents that do not fit are refused before they are used.
void narrow(coordinates<u32>& to, const coordinates<u64>& from) {
  to.x = static_cast<u32>(from.x);
  to.y = static_cast<u32>(from.y);
  to.z = static_cast<u32>(from.z);
}

[[gnu::cold]] CUfunction load_function(kernel_state& kernel, CUstream stream) {
  return kernel.naming_failures([&] {
    const stream_scope scope(stream);
    CUfunction function = kernel.functions().find(driver(), kernel.handle(), stream);
    return function != nullptr ? function : kernel.load_on(scope.device()).function;
  });
}

/// The options by which a launch can be too large.
launch_options limiting_options(std::span<const CUlaunchAttribute> attributes) {
  launch_options options;
  for (const CUlaunchAttribute& attribute : attributes) {
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE ||
        attribute.id == CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
      options.attributes.push_back(attribute);
  }
  return options;
}

}  // namespace

void refuse_in_graph(const std::string& message, int code) { throw launch_error(message, code); }

bool same_value(CUlaunchAttributeID id, const CUlaunchAttributeValue& a,
                const CUlaunchAttributeValue& b) {
  return std::memcmp(a.pad, b.pad, bytes_in_use(id)) == 0;
}

void admit_call(kernel_call& call, kernel_state& kernel, const launch_request& request,
                unsigned long long context, std::vector<CUlaunchAttribute>& attributes) {
  const allowance::limits known = kernel.known_everywhere();
  const launch_shape& shape = request.shape;
  call.kernel = &kernel;
  call.function = kernel.functions().known_in(context);
  call.shared_bytes = static_cast<u32>(request.shared_bytes);
  narrow(call.grid, shape.grid);
  narrow(call.blocks, shape.grid);
  narrow(call.block, shape.block);
  if (shape.clustered) narrow(call.cluster, shape.cluster);
  if (!is_ordinary(request) || !kernel_state::covers(known, request)) [[unlikely]] {
    launch_request admitted = request;
    const kernel_state::admission admission = kernel.admit(request);
    admitted.shape = admission.shape;
    narrow(call.grid, admitted.shape.grid);
    take_attributes(admitted, admission.can_overlap, call, attributes);
  } else if (request.has_attributes || shape.clustered) {
    take_attributes(request, known.cluster != 0, call, attributes);
  }
  if (call.function == nullptr) [[unlikely]]
    call.function = load_function(kernel, request.stream);
  call.declares_cluster = kernel.declares_cluster();
}

std::vector<CUgraphNode> nodes_of(CUgraph graph) {
  size_t count = 0;
  require(driver().graph_nodes(graph, nullptr, &count), "count a graph's nodes");
  std::vector<CUgraphNode> all(count);
  if (count != 0) require(driver().graph_nodes(graph, all.data(), &count), "list a graph's nodes");
  return all;
}

CUgraph child_of(CUgraphNode node) {
  CUgraph child = nullptr;
  require(driver().node_child(node, &child), "read a node's graph");
  return child;
}

CUgraphNodeType type_of(CUgraphNode node) {
  CUgraphNodeType type{};
  require(driver().node_type(node, &type), "read a node's type");
  return type;
}

CUlaunchAttributeValue attribute_of(CUgraphNode kernel, CUlaunchAttributeID id) {
  CUlaunchAttributeValue value{};
  require(driver().node_attribute(kernel, id, &value), "read a node's attributes");
  return value;
}

bool is_cooperative(CUgraphNode kernel) {
  return attribute_of(kernel, CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative != 0;
}

CUresult enable_anew(CUgraphExec executable, CUgraphNode kernel) {
  const CUresult status = driver().enable_node(executable, kernel, 0);
  return status == CUDA_SUCCESS ? driver().enable_node(executable, kernel, 1) : status;
}

void node_place::follow(CUgraphNode node, bool programmatic) {
  dependencies.push_back(node);
  CUgraphEdgeData& edge = edges.emplace_back();
  if (!programmatic) return;
  edge.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC;
  edge.type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
}

CUresult node_place::add(CUgraphNode* node, CUgraphNodeParams& parameters) const {
  return driver().add_node(node, graph, dependencies.data(), edges.data(), dependencies.size(),
                           &parameters);
}

CUgraphNode add_call(const stream_scope& scope, const node_place& place, const kernel_call& call,
                     std::span<const CUlaunchAttribute> attributes, void** arguments) {
  CUgraphNode node = nullptr;
  const auto attempt = [&] {
    CUgraphNodeParams parameters{};
    parameters.type = CU_GRAPH_NODE_TYPE_KERNEL;
    parameters.kernel = parameters_for<CUDA_KERNEL_NODE_PARAMS_v3>(call, arguments);
    CUresult status = place.add(&node, parameters);
    if (status != CUDA_SUCCESS) return status;
    for (const CUlaunchAttribute& attribute : attributes) {
      if (status == CUDA_SUCCESS)
        status = driver().set_node_attribute(node, attribute.id, &attribute.value);
    }
    if (status != CUDA_SUCCESS) driver().destroy_node(node);
    return status;
  };
  if (const CUresult status = attempt(); status != CUDA_SUCCESS) {
    const launch_options options = limiting_options(attributes);
    call.kernel->mend({CU_STREAM_LEGACY, call.shape(), &options, call.shared_bytes}, scope.device(),
                      status, attempt);
  }
  return node;
}

}  // namespace echelon::ECHELON_DETAIL
