#pragma once

// From a plan to the driver's graph. The plan's context is current.

#include "graph/conditions.hpp"

namespace echelon::ECHELON_DETAIL {

struct native_graph {
  owned_graph graph;
  std::vector<CUgraphNode> nodes;  // for each step, and null for an empty one
  condition_handles handles;
};

/// `run` is the outline of `whole`, perhaps with stand-ins. A plan that `allocates` gives up its
/// captured graphs, and so serves only once.
native_graph build_graph(const stream_scope& scope, plan& whole, run_outline& run);

inline native_graph build_graph(const stream_scope& scope, plan& whole) {
  return build_graph(scope, whole, whole);
}

/// If `stream` is being captured, adds the plan to that as one node and returns true.
bool add_to_capture(const stream_scope& scope, CUstream stream, plan& run);

}  // namespace echelon::ECHELON_DETAIL
