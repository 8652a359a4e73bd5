#pragma once

// Launches as nodes of a graph that the program builds itself.

#include <echelon/graph/borrowed.hpp>
#include <echelon/launch/launch.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

struct ECHELON_PER_BINARY node_action {
  static constexpr bool launches = true;
  static constexpr bool is_recorded = false;
  static constexpr bool may_fall_back = false;

  /// Only for an empty grid. Any other launch is linked with its node, which keeps the sources.
  static void link(const linked_call& call);
};

struct ECHELON_PER_BINARY add_node_action : node_action {
  CUgraph into;
  borrowed_list<CUgraphNode> dependencies;
  CUstream stream = CU_STREAM_LEGACY;

  [[nodiscard]] CUgraphNode empty() const;
  CUgraphNode operator()(kernel_state& kernel, const launch_request& request, void** arguments,
                         const argument_size* sizes) const;
};

struct ECHELON_PER_BINARY update_node_action : node_action {
  CUgraphExec executable;
  CUgraphNode node;
  CUstream stream = CU_STREAM_LEGACY;

  void empty() const;
  void operator()(kernel_state& kernel, const launch_request& request, void** arguments,
                  const argument_size* sizes) const;
};

}  // namespace ECHELON_DETAIL

/// Adds a launch in the current context to a `cudaGraph_t`, and returns its `cudaGraphNode_t`.
/// `dependencies` is a braced list or a container of nodes. An empty grid gives an empty node.
/// Throws `launch_error` if the launch is refused, and then adds nothing.
///
/// An empty node cannot become a kernel. A `priority` counts if you instantiate with
/// `cudaGraphInstantiateFlagUseNodePriority`. A run-time kernel stays loaded for as long as the
/// graph or an instance of it lives.
template <any_config Config, class Kernel, class... Args>
ECHELON_PER_BINARY CUgraphNode add_kernel_node(CUgraph into,
                                               detail::borrowed_list<CUgraphNode> dependencies,
                                               const Config& config, const Kernel& kernel,
                                               Args&&... args) {
  return detail::carry_out(detail::add_node_action{{}, into, dependencies}, config, kernel,
                           static_cast<Args&&>(args)...);
}

/// Gives a kernel node another launch, in later runs of a `cudaGraphExec_t`. An empty grid disables
/// the node, and any other enables it. Throws `launch_error` if the launch is refused, or if its
/// cluster or options are not the node's, which cannot change.
///
/// `shared_bytes` may change, and an unset `priority`, `shared_carveout` or raw attribute stays the
/// node's. A cooperative node takes no empty grid. A run-time kernel stays loaded until that node
/// is updated again.
///
/// When CUDA's own updates change a grid, they leave `%nclusterid` as it was (driver 580), and
/// echelon's cluster queries read that. This call mends it by disabling and enabling the node, and
/// so should you after `cudaGraphExecUpdate` or `cudaGraphExecKernelNodeSetParams`. It cannot see
/// the old grid, so each call costs about what a changed grid does. To change only arguments in a
/// loop, use a `graph`.
template <any_config Config, class Kernel, class... Args>
ECHELON_PER_BINARY void update_kernel_node(CUgraphExec executable, CUgraphNode node,
                                           const Config& config, const Kernel& kernel,
                                           Args&&... args) {
  detail::carry_out(detail::update_node_action{{}, executable, node}, config, kernel,
                    static_cast<Args&&>(args)...);
}

}  // namespace echelon
