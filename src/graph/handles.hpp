#pragma once

// The driver's graphs, owned.

#include <memory>

#include "driver/sparing_captures.hpp"
#include "driver/stream_scope.hpp"

namespace echelon::ECHELON_DETAIL {

/// A context's address outlives `cudaDeviceReset`, but its ID does not.
struct context_identity {
  CUcontext handle = nullptr;
  unsigned long long id = 0;

  static context_identity of(const stream_scope& scope) {
    context_identity context{scope.context()};
    require(driver().context_id(context.handle, &context.id), "identify the stream's context");
    return context;
  }

  [[nodiscard]] bool is_alive() const {
    unsigned long long now = 0;
    return driver().context_id(handle, &now) == CUDA_SUCCESS && now == id;
  }
};

/// The driver crashes on a graph whose context is gone, even to destroy it.
struct destroy_in_context {
  context_identity context;

  void operator()(CUgraph graph) const {
    if (context.is_alive()) driver().destroy_graph(graph);
  }

  void operator()(CUgraphExec executable) const {
    const sparing_captures sparing(driver());
    if (context.is_alive()) driver().destroy_executable(executable);
  }
};

using owned_graph = std::unique_ptr<CUgraph_st, destroy_in_context>;
using owned_executable = std::unique_ptr<CUgraphExec_st, destroy_in_context>;

}  // namespace echelon::ECHELON_DETAIL
