#pragma once

// From conditions, loops and branches to the driver's handles and nodes.

#include "graph/conditions.hpp"
#include "graph/difference.hpp"
#include "graph/kernel_call.hpp"

namespace echelon::ECHELON_DETAIL {

/// `graph` is the outermost.
condition_handles create_conditions(const stream_scope& scope, const run_outline& run,
                                    CUgraph graph);

/// Adds the `node` of the loop or branch at `index`. Gives the place of its body's first steps.
node_place add_conditional(const stream_scope& scope, const node_place& place,
                           const run_outline& run, size_t index, const condition_handles& handles,
                           CUgraphNode& node);

/// Makes the `body` of the loop at `index` end in one kernel, if it forks. Driver 580 fails a
/// launch in which a turn ends on several branches, also behind an empty node, while any other loop
/// runs.
void end_turn(CUgraph body, const run_outline& run, size_t index, std::span<const graph_edge> edges,
              std::span<const CUgraphNode> nodes);

}  // namespace echelon::ECHELON_DETAIL
