#pragma once

// Stream captures, and what their graphs keep alive.

#include <cuda.h>

#include <echelon/linkage.hpp>
#include <memory>
#include <span>
#include <vector>

namespace echelon::ECHELON_DETAIL {

/// Run-time kernels, and copies of host memory.
using kept_alive = std::vector<std::shared_ptr<const void>>;

/// Makes `graph` keep these alive, as will whatever is copied or instantiated from it.
void share_with(CUgraph graph, kept_alive kept);

struct capture_state {
  CUstreamCaptureStatus status;
  CUgraph graph;
  std::span<const CUgraphNode> ends;  // what the stream's next node would follow
};

capture_state capture_of(CUstream stream);

}  // namespace echelon::ECHELON_DETAIL
