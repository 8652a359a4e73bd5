#pragma once

// The driver's graphs, owned.

#include "driver/captures.hpp"
#include "graph/context.hpp"

namespace echelon::ECHELON_DETAIL {

/// The driver crashes on a graph whose context's memory is gone, even to destroy it.
struct destroy_in_context {
  const graph_context* context = nullptr;

  void operator()(CUgraph graph) const { destroy(driver().destroy_graph, graph); }
  void operator()(CUgraphExec executable) const {
    destroy(driver().destroy_executable, executable);
  }
  void operator()(CUevent event) const { destroy(driver().destroy_event, event); }

 private:
  void destroy(auto call, auto handle) const {
    const sparing_captures sparing(driver());
    if (context->has_memory()) call(handle);
  }
};

using owned_graph = std::unique_ptr<CUgraph_st, destroy_in_context>;
using owned_executable = std::unique_ptr<CUgraphExec_st, destroy_in_context>;
using owned_event = std::unique_ptr<CUevent_st, destroy_in_context>;

}  // namespace echelon::ECHELON_DETAIL
