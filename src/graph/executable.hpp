#pragma once

#include <echelon/graph/graph.hpp>

#include "graph/difference.hpp"
#include "graph/native_graph.hpp"

namespace echelon::ECHELON_DETAIL {

/// An instantiated graph, and the plan that it runs. The plan's context is current for each call.
class executable {
 public:
  ~executable();

  /// Comes to run `next`, which it swaps with the plan that it held. If it throws, it holds that.
  void adopt(const stream_scope& scope, plan& next);

  void launch(const stream_scope& scope, CUstream stream);

  plan& held() { return held_; }

  /// The graph as it was built, which no update changes.
  [[nodiscard]] CUgraph source() const { return source_.get(); }

  [[nodiscard]] graph_statistics statistics() const { return statistics_; }

 private:
  void build(const stream_scope& scope, plan& run);
  bool update(const stream_scope& scope, plan& next);
  bool update_step(const stream_scope& scope, plan& next, std::span<u64> words, size_t index);
  bool update_whole(const stream_scope& scope, plan& next);
  bool enable_kernels_anew(CUgraphNode node);

  plan held_;
  kept_alive kept_by_source_;
  kept_alive kept_by_disabled_;  // for each step, since a disabled node still has its kernel
  std::shared_ptr<CUgraph_st> source_;
  std::vector<CUgraphNode> nodes_;  // of `source_`, for each step
  condition_handles conditions_;    // likewise, for each condition
  owned_executable handle_;
  graph_structure structure_;
  bool is_current_ = false;  // `handle_` runs `held_`, and not part of a plan that then failed
  graph_statistics statistics_;

  std::vector<size_t> changed_;
  std::vector<u64> words_;
  std::vector<void*> pointers_;
};

}  // namespace echelon::ECHELON_DETAIL
