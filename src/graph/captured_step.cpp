#include "graph/captured_step.hpp"

#include <map>
#include <mutex>

#include "graph/kernel_call.hpp"
#include "status/status.hpp"
#include "support/lasting.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

constexpr const char* surveying = "examine a captured step";

/// A stream like the run's, which may itself be a default stream or in a capture. It is not
/// blocking, or no thread could use the default stream meanwhile. It ends with its context, so a
/// library's handle may go on naming it.
class lent_stream {
 public:
  lent_stream(const plan& run, CUstream like) {
    {
      const std::scoped_lock lock(pool().mutex);
      idle_ = &pool().idle[{run.context.id, run.stream_priority}];
      if (!idle_->empty()) {
        handle = idle_->back();
        idle_->pop_back();
        return;
      }
    }
    const stream_scope scope(like);
    require(driver().create_stream(&handle, CU_STREAM_NON_BLOCKING, run.stream_priority),
            "create a stream to capture");
  }
  lent_stream(const lent_stream&) = delete;
  lent_stream& operator=(const lent_stream&) = delete;

  ~lent_stream() {
    const std::scoped_lock lock(pool().mutex);
    idle_->push_back(handle);
  }

  CUstream handle = nullptr;

 private:
  struct streams {
    std::mutex mutex;
    std::map<std::pair<unsigned long long, int>, std::vector<CUstream>> idle;
  };

  static streams& pool() {
    static lasting<streams> all;
    return *all;
  }

  std::vector<CUstream>* idle_;
};

owned_graph capture_graph(const plan& run, CUstream like, borrowed_function<CUstream> work) {
  const lent_stream stream(run, like);
  // In this mode, a call that would act at once is an error here, and other threads are free.
  require(driver().begin_capture(stream.handle, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL),
          "begin a captured step");
  CUresult status = CUDA_SUCCESS;
  const auto end = [&] {
    CUgraph graph = nullptr;
    status = driver().end_capture(stream.handle, &graph);
    return owned_graph(status == CUDA_SUCCESS ? graph : nullptr, {run.context});
  };
  try {
    work(stream.handle);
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

}  // namespace

graph_step step_capturer::capture(plan& run, CUstream stream, borrowed_function<CUstream> work) {
  owned_graph graph = capture_graph(run, stream, work);
  const stream_scope scope(stream);
  const size_t first = run.captured_nodes.size();
  nodes_.clear();
  copies_.begin_step(__builtin_frame_address(0));
  if (!survey(graph.get(), run)) return {};
  run.captures.push_back(std::move(graph));
  return {.kind = step_kind::captured,
          .capture = run.captures.size() - 1,
          .captured_nodes = {first, run.captured_nodes.size() - first}};
}

bool step_capturer::survey(CUgraph graph, plan& run) {
  const auto [first, count] = append_nodes(graph, nodes_, surveying);
  for (size_t index = first; index < first + count; ++index) {
    CUgraphNode node = nodes_[index];
    const CUgraphNodeType type = type_of(node);
    CUgraph child = nullptr;
    run.captured_nodes.push_back({type});
    switch (type) {
      case CU_GRAPH_NODE_TYPE_KERNEL: survey_kernel(node, run); break;
      case CU_GRAPH_NODE_TYPE_MEMCPY: copies_.take(node, run, first != 0); break;
      case CU_GRAPH_NODE_TYPE_HOST: copies_.take_host_function(); break;
      case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      case CU_GRAPH_NODE_TYPE_MEM_FREE: run.allocates = true; break;
      case CU_GRAPH_NODE_TYPE_CONDITIONAL:
        refuse_in_graph(
            "a captured step has a conditional node, which CUDA allows in no child graph. Capture "
            "the stream, and call run before or within that node");
      case CU_GRAPH_NODE_TYPE_GRAPH:
        require(driver().node_child(node, &child), surveying);
        survey(child, run);
        break;
      default: break;
    }
  }
  return count != 0;
}

}  // namespace echelon::ECHELON_DETAIL
