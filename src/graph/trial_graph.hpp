#pragma once

#include <echelon/graph/graph.hpp>
#include <string>

namespace echelon::ECHELON_DETAIL {

/// The graph of a tuning's candidate.
struct trial_graph {
  graph own;

  /// `run`, with a recording that is tentative. It is dropped unless the body leaves `is_whole`
  /// set.
  void run(CUstream stream, borrowed_function<graph::recorder&> body, const bool& is_whole) {
    own.run_body(stream, body, &is_whole);
  }

  /// The kinds and sizes of its last run's steps, and their order. Empty if they do nothing.
  [[nodiscard]] std::string outline() const;
};

}  // namespace echelon::ECHELON_DETAIL
