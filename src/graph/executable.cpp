#include "graph/executable.hpp"

#include "graph/argument_words.hpp"
#include "graph/kernel_call.hpp"
#include "launch/kernel_state.hpp"

namespace echelon::ECHELON_DETAIL {

void executable::adopt(const stream_scope& scope, plan& next) {
  if (!is_current_ || !update(scope, next)) build(scope, next);
  std::swap(held_, next);
}

void executable::launch(const stream_scope& scope, CUstream stream) {
  if (!is_current_) build(scope, held_);
  require(driver().launch_graph(handle_.get(), stream), "launch the graph");
  // The next run frees the copy of a source, and the caller may free a destination.
  if (held_.uses_pageable_memory) {
    const sparing_captures sparing(driver());
    require(driver().await_stream(stream), "wait for a copy with pageable memory");
  }
}

void executable::build(const stream_scope& scope, plan& run) {
  graph_structure structure(with_stand_ins(run));
  native_graph source = build_graph(scope, run, structure.run);
  kept_alive kept = run.kept;
  kept_alive slots(run.steps.size());
  changed_.reserve(run.steps.size());
  pointers_.reserve(run.arguments.size());
  nested_.reserve(run.captured_nodes.size());

  const sparing_captures sparing(driver());
  CUgraphExec handle = nullptr;
  const unsigned flags = run.has_priorities ? CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY : 0;
  require(driver().instantiate(&handle, source.graph.get(), flags), "instantiate the graph");
  owned_executable built(handle, {run.context});
  for (size_t index = 0; index < run.steps.size(); ++index) {
    if (run.steps[index].kind == step_kind::empty && source.nodes[index] != nullptr)
      require(driver().enable_node(handle, source.nodes[index], 0), "disable an empty launch");
  }
  handle_ = std::move(built);
  source_ = std::move(source);
  structure_ = std::move(structure);
  kept_by_source_ = std::move(kept);
  kept_by_disabled_ = std::move(slots);
  is_current_ = true;
  ++statistics_.builds;
}

// Whatever the driver will not update gets a new graph, whose build finds the cause of any refusal.
bool executable::update(const stream_scope& scope, plan& next) {
  const revision needed = compare(structure_, held_, next, changed_);
  if (needed == revision::rebuild) return false;
  if (changed_.empty()) return true;

  const sparing_captures sparing(driver());
  if (needed == revision::attributes) {
    if (!update_whole(scope, next)) return false;
  } else {
    is_current_ = false;
    for (const size_t index : changed_) {
      if (!update_step(next, index)) return false;
    }
  }
  for (const size_t index : changed_) {
    nested_.clear();
    if (changes_grid(held_, next, index) && !enable_kernels_anew(source_.nodes[index]))
      return false;
  }
  is_current_ = true;
  statistics_.updated_nodes += changed_.size();
  return true;
}

bool executable::update_step(plan& next, size_t index) {
  const driver_api& api = driver();
  const graph_step& step = next.steps[index];
  CUgraphExec handle = handle_.get();
  CUgraphNode node = source_.nodes[index];
  if (step.kind == step_kind::captured)
    return api.update_child(handle, node, next.captures[step.capture].get()) == CUDA_SUCCESS;
  if (step.kind == step_kind::empty) {
    kept_by_disabled_[index] = held_.steps[index].call.kernel->owner();
    return api.enable_node(handle, node, 0) == CUDA_SUCCESS;
  }
  const auto parameters =
      parameters_for(step.call, point_at(step.arguments.of(next.arguments), pointers_));
  return api.update_kernel(handle, node, &parameters) == CUDA_SUCCESS &&
         (held_.steps[index].kind != step_kind::empty ||
          api.enable_node(handle, node, 1) == CUDA_SUCCESS);
}

bool executable::enable_kernels_anew(CUgraphNode node) {
  constexpr const char* purpose = "update a captured step";
  const CUgraphNodeType type = type_of(node);
  if (type == CU_GRAPH_NODE_TYPE_KERNEL) return enable_anew(handle_.get(), node) == CUDA_SUCCESS;
  if (type != CU_GRAPH_NODE_TYPE_GRAPH) return true;
  CUgraph child = nullptr;
  require(driver().node_child(node, &child), purpose);
  const auto [first, count] = append_nodes(child, nested_, purpose);
  for (size_t at = first; at < first + count; ++at) {
    if (!enable_kernels_anew(nested_[at])) return false;
  }
  return true;
}

// Later updates still name the nodes of `source_`.
bool executable::update_whole(const stream_scope& scope, plan& next) {
  const native_graph twin = build_graph(scope, next);
  CUgraphExecUpdateResultInfo result{};
  is_current_ = false;
  structure_.run = next;
  return driver().update_executable(handle_.get(), twin.graph.get(), &result) == CUDA_SUCCESS;
}

}  // namespace echelon::ECHELON_DETAIL
