#include "graph/executable.hpp"

#include "graph/argument_words.hpp"
#include "graph/kernel_call.hpp"
#include "graph/transfers.hpp"
#include "launch/kernel_state.hpp"
#include "support/lasting.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// What a launch needs until the GPU reaches `end`.
struct in_flight {
  owned_event end;
  kept_alive needs;
};

/// Keeps `next`, and drops what the GPU has passed.
void keep_in_flight(in_flight next) {
  static lasting<std::pair<std::mutex, std::vector<in_flight>>> all;
  const std::scoped_lock lock(all->first);
  std::erase_if(all->second, [](const in_flight& each) {
    const sparing_captures sparing(driver());
    return !each.end.get_deleter().context->any_stream() ||
           driver().query_event(each.end.get()) != CUDA_ERROR_NOT_READY;
  });
  if (next.end != nullptr) all->second.push_back(std::move(next));
}

}  // namespace

executable::~executable() {
  if (held_.allocates || !held_.sources.empty()) keep_in_flight({});
}

void executable::adopt(const stream_scope& scope, plan& next) {
  if (!is_current_ || !update(scope, next)) build(scope, next);
  std::swap(held_, next);
}

void executable::launch(const stream_scope& scope, CUstream stream) {
  if (!is_current_) build(scope, held_);
  require(driver().launch_graph(handle_.get(), stream), "launch the graph");
  if (held_.pageable_targets.empty() && held_.sources.empty() && !held_.allocates) return;
  const sparing_captures sparing(driver());
  if (!held_.pageable_targets.empty())
    return require(driver().await_stream(stream), "wait for a copy to pageable memory");
  // The driver frees the allocations of a run in flight if it loses both of that run's graphs.
  CUevent end = nullptr;
  require(driver().create_event(&end, CU_EVENT_DISABLE_TIMING), "mark the end of the run");
  in_flight launched{{end, {held_.context}}, {held_.sources.begin(), held_.sources.end()}};
  launched.needs.push_back(source_);
  require(driver().record_event(end, stream), "mark the end of the run");
  keep_in_flight(std::move(launched));
}

void executable::build(const stream_scope& scope, plan& run) {
  graph_structure structure(with_stand_ins(run));
  native_graph source = build_graph(scope, run, structure.run);
  kept_alive kept = run.kept;
  kept_alive slots(run.steps.size());
  changed_.reserve(run.steps.size());
  pointers_.reserve(run.arguments.size());
  words_.reserve(run.arguments.size());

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
  source_ = std::move(source.graph);
  nodes_ = std::move(source.nodes);
  conditions_ = std::move(source.handles);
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
    const std::span<u64> words = arguments_with(conditions_, next, words_);
    for (const size_t index : changed_) {
      if (!update_step(scope, next, words, index)) return false;
    }
  }
  for (const size_t index : changed_) {
    if (changes_grid(held_, next, index) && !enable_kernels_anew(nodes_[index])) return false;
  }
  is_current_ = true;
  statistics_.updated_nodes += changed_.size();
  return true;
}

bool executable::update_step(const stream_scope& scope, plan& next, std::span<u64> words,
                             size_t index) {
  const driver_api& api = driver();
  const graph_step& step = next.steps[index];
  CUgraphExec handle = handle_.get();
  CUgraphNode node = nodes_[index];
  if (step.kind == step_kind::captured)
    return api.update_child(handle, node, next.captures[step.item].get()) == CUDA_SUCCESS;
  if (step.kind == step_kind::transfer) {
    CUgraphNodeParams parameters = parameters_for(next.transfers[step.item], scope);
    return api.update_node(handle, node, &parameters) == CUDA_SUCCESS;
  }
  if (step.kind == step_kind::empty) {
    kept_by_disabled_[index] = held_.steps[index].call.kernel->owner();
    return api.enable_node(handle, node, 0) == CUDA_SUCCESS;
  }
  const auto parameters = parameters_for(step.call, point_at(step.arguments.of(words), pointers_));
  return api.update_kernel(handle, node, &parameters) == CUDA_SUCCESS &&
         (held_.steps[index].kind != step_kind::empty ||
          api.enable_node(handle, node, 1) == CUDA_SUCCESS);
}

bool executable::enable_kernels_anew(CUgraphNode node) {
  const CUgraphNodeType type = type_of(node);
  if (type == CU_GRAPH_NODE_TYPE_KERNEL) return enable_anew(handle_.get(), node) == CUDA_SUCCESS;
  return type != CU_GRAPH_NODE_TYPE_GRAPH ||
         std::ranges::all_of(nodes_of(child_of(node)),
                             [&](auto each) { return enable_kernels_anew(each); });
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
