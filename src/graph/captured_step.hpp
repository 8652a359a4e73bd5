#pragma once

#include <echelon/graph/borrowed.hpp>

#include "graph/pageable_copies.hpp"

namespace echelon::ECHELON_DETAIL {

/// Makes steps from what functions put on a stream.
class step_capturer {
 public:
  /// `frame` is that of the function that calls the body.
  void begin_run(const void* frame) { copies_.begin_run(frame); }

  /// A step of `run`, whose stream is `stream`, with no dependencies yet. It is an empty one if
  /// `work` does nothing.
  graph_step capture(plan& run, CUstream stream, borrowed_function<CUstream> work);

 private:
  /// Notes in `run` what an update must know of the graph's nodes. Returns whether there are any.
  bool survey(CUgraph graph, plan& run);

  pageable_copies copies_;
  std::vector<CUgraphNode> nodes_;  // of each graph that `survey` is in
};

}  // namespace echelon::ECHELON_DETAIL
