#include "graph/captured_step.hpp"

#include "graph/kernel_call.hpp"
#include "status/status.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

constexpr const char* surveying = "examine a captured step";

owned_graph capture_graph(const plan& run, CUstream like, borrowed_function<CUstream> work) {
  const auto give_back = [&](CUstream lent) { run.context->give_back(lent, run.stream_priority); };
  const std::unique_ptr<CUstream_st, decltype(give_back)> stream(
      run.context->borrow_stream(like, run.stream_priority), give_back);
  // In this mode, a call that would act at once is an error here, and other threads are free.
  require(driver().begin_capture(stream.get(), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL),
          "begin a captured step");
  CUresult status = CUDA_SUCCESS;
  const auto end = [&] {
    CUgraph graph = nullptr;
    status = driver().end_capture(stream.get(), &graph);
    return owned_graph(status == CUDA_SUCCESS ? graph : nullptr, {run.context});
  };
  try {
    work(stream.get());
  } catch (...) {
    end();
    throw;
  }
  owned_graph graph = end();
  if (status == CUDA_SUCCESS) return graph;
  refuse_in_graph("cannot capture a step of the graph: " + describe(status) +
                      ". A call in its function failed, or is not allowed there. It may only "
                      "enqueue work, with no synchronising, cudaMalloc or cudaFree, and must join "
                      "any other stream back to the one that it is given.",
                  status);
}

void survey_kernel(CUgraphNode node, plan& run) {
  CUDA_KERNEL_NODE_PARAMS parameters{};
  require(driver().node_kernel(node, &parameters), surveying);
  const auto [x, y, z] = attribute_of(node, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim;
  captured_node& found = run.captured_nodes.back();
  found.function =
      parameters.func != nullptr ? static_cast<void*>(parameters.func) : parameters.kern;
  found.cluster = {x, y, z};
  found.grid = {parameters.gridDimX, parameters.gridDimY, parameters.gridDimZ};
  found.priority = attribute_of(node, CU_LAUNCH_ATTRIBUTE_PRIORITY).priority;
  found.cooperative = is_cooperative(node);
  run.has_priorities |= found.priority != run.stream_priority;
}

/// Adds what the node allocates to `unfreed`, or takes out what it frees. Returns whether it does.
bool follow_allocations(CUgraphNode node, CUgraphNodeType type,
                        std::vector<memory_range>& unfreed) {
  CUDA_MEM_ALLOC_NODE_PARAMS memory{};
  if (type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) {
    require(driver().node_allocation(node, &memory), surveying);
    unfreed.push_back({memory.dptr, memory.bytesize});
  } else if (type == CU_GRAPH_NODE_TYPE_MEM_FREE) {
    require(driver().node_freeing(node, &memory.dptr), surveying);
    std::erase_if(unfreed, [&](memory_range each) { return each.first == memory.dptr; });
  }
  return memory.dptr != 0;
}

/// A stream reads and writes pageable memory during the call, and a graph at some later time.
void require_no_pageable(CUgraphNode node, const plan& run, CUstream stream) {
  CUDA_MEMCPY3D copy;
  require(driver().node_copy(node, &copy), surveying);
  const auto is_pageable = [&](CUmemorytype type, const void* host, CUdeviceptr unified) {
    const CUdeviceptr address = type == CU_MEMORYTYPE_HOST ? address_of(host) : unified;
    return (type == CU_MEMORYTYPE_HOST || type == CU_MEMORYTYPE_UNIFIED) &&
           memory_facts::at(address).type == 0 && !is_graphs_own(address, run, stream);
  };
  if (is_pageable(copy.srcMemoryType, copy.srcHost, copy.srcDevice) ||
      is_pageable(copy.dstMemoryType, copy.dstHost, copy.dstDevice)) {
    refuse_in_graph(
        "a captured step copies to or from pageable memory, which the graph would use later than a "
        "stream does. Use the recorder's copy, or pinned memory as from cudaMallocHost");
  }
}

}  // namespace

graph_step capture_step(plan& run, CUstream stream, borrowed_function<CUstream> work) {
  owned_graph graph = capture_graph(run, stream, work);
  const stream_scope scope(stream);
  const size_t first = run.captured_nodes.size();
  for_each_node(graph.get(), [&](CUgraphNode node, CUgraphNodeType type) {
    run.captured_nodes.push_back({type});
    run.allocates |= follow_allocations(node, type, run.unfreed);
    if (type == CU_GRAPH_NODE_TYPE_KERNEL) survey_kernel(node, run);
    if (type == CU_GRAPH_NODE_TYPE_MEMCPY) require_no_pageable(node, run, stream);
    if (type == CU_GRAPH_NODE_TYPE_CONDITIONAL) {
      refuse_in_graph(
          "a captured step has a conditional node, which CUDA allows in no child graph. Capture "
          "the stream, and call run before or within that node");
    }
  });
  if (run.captured_nodes.size() == first) return {};
  run.captures.push_back(std::move(graph));
  return {.kind = step_kind::captured,
          .item = run.captures.size() - 1,
          .captured_nodes = {first, run.captured_nodes.size() - first}};
}

bool is_graphs_own(CUdeviceptr address, const plan& run, CUstream stream) {
  if (overlaps_any(run.unfreed, {address, 1}) || std::ranges::any_of(run.sources, [&](auto& own) {
        return address_of(own->data()) == address;
      }))
    return true;
  const capture_state outer = capture_of(stream);
  if (outer.status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return false;
  std::vector<memory_range> unfreed;
  for_each_node(outer.graph,
                [&](auto node, auto type) { follow_allocations(node, type, unfreed); });
  return overlaps_any(unfreed, {address, 1});
}

}  // namespace echelon::ECHELON_DETAIL
