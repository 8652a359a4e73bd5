#include <algorithm>
#include <echelon/graph/kernel_node.hpp>
#include <map>

#include "graph/kernel_call.hpp"
#include "launch/kernel_state.hpp"
#include "launch/links.hpp"
#include "status/status.hpp"
#include "support/lasting.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

constexpr const char* reading = "read the node";

node_place place_in(CUgraph graph, borrowed_list<CUgraphNode> dependencies, bool overlaps) {
  if (graph == nullptr) refuse_in_graph("add_kernel_node was given a null graph");
  node_place place{graph};
  for (CUgraphNode node : dependencies) {
    if (node == nullptr) refuse_in_graph("add_kernel_node was given a null dependency");
    if (std::ranges::count(place.dependencies, node) == 0)
      place.follow(node, overlaps && type_of(node) == CU_GRAPH_NODE_TYPE_KERNEL);
  }
  return place;
}

bool starts_early(CUgraphNode node) {
  size_t count = 0;
  require(driver().node_dependencies(node, nullptr, nullptr, &count), reading);
  std::vector<CUgraphNode> nodes(count);
  std::vector<CUgraphEdgeData> edges(count);
  if (count != 0)
    require(driver().node_dependencies(node, nodes.data(), edges.data(), &count), reading);
  return std::ranges::count(edges, CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC, &CUgraphEdgeData::type) !=
         0;
}

/// The cluster that `function` runs in: `given`, else its own, else none, which is all zeros.
coordinates<u32> cluster_for(CUfunction function, coordinates<u32> given) {
  const auto declared = [&](CUfunction_attribute axis) {
    int extent = 0;
    require(driver().function_attribute(&extent, axis, function), "read the kernel's attributes");
    return static_cast<u32>(extent);
  };
  if (given.x != 0) return given;
  return {declared(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
          declared(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
          declared(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
}

/// An update would leave all of these as they are, and report success.
fault find_mismatch(CUgraphNode node, const kernel_call& call, const launch_options& options,
                    std::span<const CUlaunchAttribute> attributes) {
  CUDA_KERNEL_NODE_PARAMS old{};
  require(driver().node_kernel(node, &old), reading);
  const auto [x, y, z] = attribute_of(node, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim;
  const coordinates<u32> had = cluster_for(old.func, {x, y, z});
  const coordinates<u32> wanted = cluster_for(call.function, call.cluster);
  const auto name = [](coordinates<u32> cluster) { return cluster.x == 0 ? "none" : by(cluster); };
  if (had != wanted)
    return concat("its cluster is ", name(wanted), ", but the node's is ", name(had));
  if (is_cooperative(node) != is_cooperative(options))
    return "only one of it and the node is cooperative";
  if (!call.overlaps && starts_early(node))
    return "it has no programmatic_dependency, but the node has";
  for (const CUlaunchAttribute& attribute : attributes) {
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION ||
        same_value(attribute.id, attribute.value, attribute_of(node, attribute.id)))
      continue;
    const char* option = option_setting(attribute.id, options);
    return concat("its ", option != nullptr ? option : concat("attribute ", attribute.id),
                  " is not the node's");
  }
  return {};
}

/// An executable graph cannot be made to keep anything, so this does until the node's next update.
void keep_for(CUgraphExec executable, CUgraphNode node, kept_alive kept) {
  using owners = std::map<std::pair<CUgraphExec, CUgraphNode>, kept_alive>;
  static lasting<std::pair<std::mutex, owners>> all;
  const std::scoped_lock lock(all->first);
  all->second.erase({executable, node});
  if (!kept.empty()) all->second.emplace(std::pair(executable, node), std::move(kept));
}

struct node_linking final : linking {
  kept_alive kept;

  explicit node_linking(const linked_call& linked) : linking(linked, CU_STREAM_LEGACY) {}

  void use(std::shared_ptr<const void> owner, bool) override { kept.push_back(std::move(owner)); }

  void mark(CUdeviceptr) override {
    refuse(
        "its grid_value would keep its last total, since a kernel's node cannot become one that "
        "resets it. Launch one block");
  }
};

/// Completes a node's arguments, and gives all that it needs alive.
kept_alive link_node(const linked_call& call) {
  node_linking node(call);
  node.complete_all();
  if (auto owner = call.kernel != nullptr ? call.kernel->owner() : nullptr)
    node.kept.push_back(owner);
  return std::move(node.kept);
}

}  // namespace

void node_action::link(const linked_call& call) {
  if (call.kernel == nullptr) link_node(call);
}

CUgraphNode add_node_action::empty() const {
  CUgraphNodeParams parameters{};
  parameters.type = CU_GRAPH_NODE_TYPE_EMPTY;
  CUgraphNode node = nullptr;
  require(place_in(into, dependencies, false).add(&node, parameters), "add an empty node");
  return node;
}

CUgraphNode add_node_action::operator()(kernel_state& kernel, const launch_request& request,
                                        void** arguments, const argument_size* sizes) const {
  return kernel.naming_failures([&] {
    const stream_scope scope(request.stream);
    std::vector<CUlaunchAttribute> attributes;
    kernel_call call{};
    admit_call(call, kernel, request, scope.id(), attributes);
    // A graph that is being captured cannot lose a node, whose attribute the driver then refuses.
    if (!attributes.empty()) kernel.inspect(request, scope.device());
    const node_place place = place_in(into, dependencies, call.overlaps);
    share_with(into, link_node({&kernel, &request, arguments, sizes}));
    return add_call(scope, place, call, attributes, arguments);
  });
}

void update_node_action::empty() const {
  const CUgraphNodeType type = type_of(node);
  if (type == CU_GRAPH_NODE_TYPE_EMPTY) return;
  if (type == CU_GRAPH_NODE_TYPE_KERNEL && is_cooperative(node)) {
    refuse_in_graph(
        "update_kernel_node cannot give a cooperative node an empty grid: the device fails on such "
        "a node when it is disabled. Launch one block that returns at once");
  }
  const sparing_captures sparing(driver());
  require(driver().enable_node(executable, node, 0), "disable the node");
}

void update_node_action::operator()(kernel_state& kernel, const launch_request& request,
                                    void** arguments, const argument_size* sizes) const {
  kernel.naming_failures([&] {
    const stream_scope scope(request.stream);
    std::vector<CUlaunchAttribute> attributes;
    kernel_call call{};
    admit_call(call, kernel, request, scope.id(), attributes);
    if (type_of(node) != CU_GRAPH_NODE_TYPE_KERNEL) {
      kernel.refuse(
          "the node to update is no kernel's. Add it with a grid that is not empty, and update it "
          "to an empty one");
    }
    if (const fault found = find_mismatch(node, call, *request.options, attributes))
      kernel.refuse(*found + ", and an update cannot change that. Add a new node");
    kept_alive kept = link_node({&kernel, &request, arguments, sizes});
    const sparing_captures sparing(driver());
    const auto parameters = parameters_for(call, arguments);
    const auto attempt = [&] { return driver().update_kernel(executable, node, &parameters); };
    if (const CUresult status = attempt(); status != CUDA_SUCCESS) {
      kernel.inspect(request, scope.device(), status);
      if (attempt() != CUDA_SUCCESS) {
        kernel.refuse("the driver answered " + describe(status) +
                          ". The node must be of the current context, and one of those that the "
                          "executable graph was instantiated with",
                      status);
      }
    }
    keep_for(executable, node, std::move(kept));
    // An executable graph does not tell which grid the node had.
    require(enable_anew(executable, node), "enable the node");
  });
}

}  // namespace echelon::ECHELON_DETAIL
