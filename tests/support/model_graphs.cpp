#include "support/model_graphs.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "driver/driver.hpp"

namespace {

using echelon::detail::driver_api;
using graph = model_graphs::graph;
using node = model_graphs::node;

model_graphs* graphs = nullptr;
driver_api plain;  // the model without graphs

graph& in(CUgraphExec handle) { return *reinterpret_cast<graph*>(handle); }

template <class Handle>
CUresult create(Handle* handle, const graph& from) {
  *handle = reinterpret_cast<Handle>(&graphs->live_graphs.emplace_back(from));
  return CUDA_SUCCESS;
}

template <class Handle>
CUresult destroy(Handle handle) {
  graphs->live_graphs.remove_if(
      [&](graph& each) { return &each == reinterpret_cast<graph*>(handle); });
  return CUDA_SUCCESS;
}

template <class T, class Value>
CUresult give(T* out, const Value& value) {
  if (out != nullptr) *out = value;
  return CUDA_SUCCESS;
}

/// Launches it on the plain model, which may refuse.
CUresult launch_kernel(node& each, CUstream stream) {
  const CUDA_KERNEL_NODE_PARAMS& k = each.kernel;
  const CUlaunchConfig config{k.gridDimX,
                              k.gridDimY,
                              k.gridDimZ,
                              k.blockDimX,
                              k.blockDimY,
                              k.blockDimZ,
                              k.sharedMemBytes,
                              stream,
                              each.attributes.data(),
                              static_cast<unsigned>(each.attributes.size())};
  std::vector<void*> arguments;
  arguments.reserve(each.arguments.size());
  for (std::string& argument : each.arguments) arguments.push_back(argument.data());
  return plain.launch(&config, k.func, arguments.data(), nullptr);
}

CUresult try_kernel(node& each) {
  const std::size_t before = graphs->launches.size();
  const CUresult status = launch_kernel(each, CU_STREAM_LEGACY);
  graphs->launches.resize(before);
  return status;
}

void update(graph& instance, const graph& from);

void update(node& instance, node from) {
  const auto grid = [](const node& each) {
    return std::array{each.kernel.gridDimX, each.kernel.gridDimY, each.kernel.gridDimZ};
  };
  from.source = instance.source;
  from.enabled = instance.enabled;
  from.is_stale = instance.is_stale || (instance.source != nullptr && grid(instance) != grid(from));
  if (from.child != nullptr) update(*instance.child, *from.child);
  from.child = instance.child;
  instance = from;
}

void update(graph& instance, const graph& from) {
  auto old = instance.nodes.begin();
  for (const node& each : from.nodes) update(*old++, each);
}

graph instantiated(graph& source) {
  graph instance = source;
  auto from = source.nodes.begin();
  for (node& each : instance.nodes) {
    each.source = reinterpret_cast<CUgraphNode>(&*from++);
    if (each.child != nullptr) each.child = std::make_shared<graph>(instantiated(*each.child));
  }
  return instance;
}

template <class Parameters>
CUresult set_kernel(node& each, const Parameters& k) {
  node changed = each;
  changed.kernel = {k.func,      k.gridDimX,       k.gridDimY, k.gridDimZ, k.blockDimX, k.blockDimY,
                    k.blockDimZ, k.sharedMemBytes, nullptr,    nullptr,    nullptr,     nullptr};
  changed.arguments.clear();
  void** argument = k.kernelParams;
  for (const std::size_t size : graphs->parameter_sizes)
    changed.arguments.emplace_back(static_cast<const char*>(*argument++), size);
  const CUresult status = try_kernel(changed);
  if (status == CUDA_SUCCESS) update(each, changed);
  return status;
}

CUresult add_node(CUgraphNode* added, CUgraph into, const CUgraphNode* dependencies,
                  const CUgraphEdgeData* edges, std::size_t count, CUgraphNodeParams* parameters) {
  node each{parameters->type, {dependencies, dependencies + count}, {edges, edges + count}};
  if (each.type == CU_GRAPH_NODE_TYPE_GRAPH)
    each.child = std::make_shared<graph>(model_graphs::of(parameters->graph.graph));
  if (each.type == CU_GRAPH_NODE_TYPE_KERNEL) {
    if (const CUresult status = set_kernel(each, parameters->kernel)) return status;
  }
  return give(added,
              reinterpret_cast<CUgraphNode>(&model_graphs::of(into).nodes.emplace_back(each)));
}

CUresult launch_all(graph& all, CUstream stream) {
  CUresult status = CUDA_SUCCESS;
  for (node& each : all.nodes) {
    if (status != CUDA_SUCCESS || !each.enabled) continue;
    graphs->stale_launches += int{each.is_stale};
    if (each.type == CU_GRAPH_NODE_TYPE_KERNEL) status = launch_kernel(each, stream);
    if (each.type == CU_GRAPH_NODE_TYPE_GRAPH) status = launch_all(*each.child, stream);
  }
  return status;
}

node* find_instance(graph& all, CUgraphNode source) {
  for (node& each : all.nodes) {
    if (each.source == source) return &each;
    if (node* nested = each.child != nullptr ? find_instance(*each.child, source) : nullptr)
      return nested;
  }
  return nullptr;
}

node& instance_of(CUgraphExec executable, CUgraphNode source) {
  node* const found = find_instance(in(executable), source);
  if (found == nullptr) throw std::logic_error("the executable graph has no such node");
  return *found;
}

void add_nodes(driver_api& api) {
  api.create_graph = [](CUgraph* handle, unsigned) { return create(handle, {}); };
  api.destroy_graph = destroy;
  api.add_node = add_node;
  api.destroy_node = [](CUgraphNode handle) {
    return give(&model_graphs::of(handle).type, CU_GRAPH_NODE_TYPE_EMPTY);
  };
  api.graph_nodes = [](CUgraph handle, CUgraphNode* nodes, std::size_t* count) {
    for (node& each : model_graphs::of(handle).nodes) {
      if (nodes != nullptr) *nodes++ = reinterpret_cast<CUgraphNode>(&each);
    }
    return give(count, model_graphs::of(handle).nodes.size());
  };
  api.node_type = [](CUgraphNode handle, CUgraphNodeType* type) {
    return give(type, model_graphs::of(handle).type);
  };
  api.node_dependencies = [](CUgraphNode handle, CUgraphNode*, CUgraphEdgeData* edges,
                             std::size_t* count) {
    if (edges != nullptr) std::ranges::copy(model_graphs::of(handle).edges, edges);
    return give(count, model_graphs::of(handle).edges.size());
  };
  api.node_kernel = [](CUgraphNode handle, CUDA_KERNEL_NODE_PARAMS* kernel) {
    return give(kernel, model_graphs::of(handle).kernel);
  };
  api.node_child = [](CUgraphNode handle, CUgraph* child) {
    return give(child, reinterpret_cast<CUgraph>(model_graphs::of(handle).child.get()));
  };
  api.node_attribute = [](CUgraphNode handle, CUlaunchAttributeID id,
                          CUlaunchAttributeValue* value) {
    const auto& all = model_graphs::of(handle).attributes;
    const auto found = std::ranges::find(all, id, &CUlaunchAttribute::id);
    return give(value, found == all.end() ? CUlaunchAttributeValue{} : found->value);
  };
  api.set_node_attribute = [](CUgraphNode handle, CUlaunchAttributeID id,
                              const CUlaunchAttributeValue* value) {
    model_graphs::of(handle).attributes.push_back({id, {}, *value});
    return try_kernel(model_graphs::of(handle));
  };
  api.create_user_object = [](CUuserObject* object, void* held, CUhostFn drop, unsigned, unsigned) {
    *object = reinterpret_cast<CUuserObject>(new std::shared_ptr<void>(held, drop));
    return CUDA_SUCCESS;
  };
  api.retain_user_object = [](CUgraph handle, CUuserObject object, unsigned, unsigned) {
    const std::unique_ptr<std::shared_ptr<void>> moved(
        reinterpret_cast<std::shared_ptr<void>*>(object));
    model_graphs::of(handle).user_objects.push_back(*moved);
    return CUDA_SUCCESS;
  };
}

void add_executables(driver_api& api) {
  api.instantiate = [](CUgraphExec* handle, CUgraph from, unsigned long long flags) {
    if (model_driver::capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED)
      graphs->ended_a_capture = true;
    model_graphs::of(from).flags = flags;
    return create(handle, instantiated(model_graphs::of(from)));
  };
  api.destroy_executable = [](CUgraphExec handle) {
    if (model_driver::capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED)
      graphs->ended_a_capture = true;
    return destroy(handle);
  };
  api.update_kernel = [](CUgraphExec handle, CUgraphNode source, const CUDA_KERNEL_NODE_PARAMS* k) {
    ++graphs->kernel_updates;
    if (graphs->update_status != CUDA_SUCCESS || !graphs->recording) return graphs->update_status;
    return set_kernel(instance_of(handle, source), *k);
  };
  api.update_child = [](CUgraphExec handle, CUgraphNode source, CUgraph from) {
    graph& child = *instance_of(handle, source).child;
    if (child.nodes.size() != model_graphs::of(from).nodes.size())
      return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
    update(child, model_graphs::of(from));
    return CUDA_SUCCESS;
  };
  api.update_executable = [](CUgraphExec handle, CUgraph from, CUgraphExecUpdateResultInfo*) {
    if (graphs->update_status != CUDA_SUCCESS) return graphs->update_status;
    update(in(handle), model_graphs::of(from));
    return CUDA_SUCCESS;
  };
  api.enable_node = [](CUgraphExec handle, CUgraphNode source, unsigned enabled) {
    node& instance = instance_of(handle, source);
    graphs->disablings += int{enabled == 0};
    instance.is_stale &= instance.enabled;
    return give(&instance.enabled, enabled != 0);
  };
  api.launch_graph = [](CUgraphExec handle, CUstream stream) {
    graphs->launched_flags = in(handle).flags;
    return graphs->recording ? launch_all(in(handle), stream) : CUDA_SUCCESS;
  };
}

void add_captures(driver_api& api) {
  api.context_id = [](CUcontext context, unsigned long long* id) {
    CUcontext callers = model_driver::current_context;
    if (context != nullptr) model_driver::current_context = context;
    const CUresult status = plain.context_id(nullptr, id);
    model_driver::current_context = callers;
    return status;
  };
  api.stream_priority = [](CUstream, int* priority) {
    if (model_driver::current_context == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
    return give(priority, graphs->stream_priority);
  };
  // echelon keeps these for good. They are the current context's, as the default stream is.
  static std::array<char, 100> streams;
  static std::size_t created = 0;
  api.create_stream = [](CUstream* stream, unsigned, int) {
    return give(stream, reinterpret_cast<CUstream>(&streams.at(created++)));
  };
  api.stream_context = [](CUstream stream, CUcontext* context) {
    const bool is_own = std::ranges::any_of(
        streams, [&](const char& each) { return &each == reinterpret_cast<char*>(stream); });
    return plain.stream_context(is_own ? CU_STREAM_LEGACY : stream, context);
  };
  api.begin_capture = [](CUstream stream, CUstreamCaptureMode) {
    return create(&graphs->captures[stream], {});
  };
  api.end_capture = [](CUstream stream, CUgraph* handle) {
    *handle = graphs->captures.extract(stream).mapped();
    if (graphs->capture_status != CUDA_SUCCESS) destroy(std::exchange(*handle, nullptr));
    return graphs->capture_status;
  };
  api.capture_info = [](CUstream stream, CUstreamCaptureStatus* status, cuuint64_t*, CUgraph* into,
                        const CUgraphNode**, const CUgraphEdgeData**, std::size_t* count) {
    const bool active = graphs->captures.contains(stream);
    *status = active ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    *into = active ? graphs->captures.at(stream) : nullptr;
    return give(count, 0U);
  };
  api.set_capture_ends = [](auto...) { return CUDA_SUCCESS; };
  api.launch = [](const CUlaunchConfig* c, CUfunction function, void** arguments, void** extra) {
    if (!graphs->captures.contains(c->hStream)) return plain.launch(c, function, arguments, extra);
    node& each = model_graphs::of(graphs->captures.at(c->hStream)).nodes.emplace_back();
    each.type = CU_GRAPH_NODE_TYPE_KERNEL;
    each.attributes.assign(c->attrs, c->attrs + c->numAttrs);
    return set_kernel(
        each, CUDA_KERNEL_NODE_PARAMS{function, c->gridDimX, c->gridDimY, c->gridDimZ, c->blockDimX,
                                      c->blockDimY, c->blockDimZ, c->sharedMemBytes, arguments,
                                      nullptr, nullptr, nullptr});
  };
}

}  // namespace

model_graphs::model_graphs() {
  static driver_api api;
  api = plain = echelon::detail::driver();
  add_nodes(api);
  add_executables(api);
  add_captures(api);
  graphs = this;
  echelon::detail::active_driver = &api;
}
