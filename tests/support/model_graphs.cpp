#include "support/model_graphs.hpp"

#include <algorithm>
#include <array>
#include <cstring>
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

void set_transfer(node& each, const CUgraphNodeParams& parameters) {
  if (each.type == CU_GRAPH_NODE_TYPE_MEMCPY) each.copy = parameters.memcpy.copyParams;
  if (each.type == CU_GRAPH_NODE_TYPE_MEMSET) each.fill = parameters.memset;
}

void run_transfer(const node& each) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes it as a number
  const auto at = [](CUdeviceptr address) { return reinterpret_cast<char*>(address); };
  if (each.type == CU_GRAPH_NODE_TYPE_MEMCPY)
    std::memcpy(at(each.copy.dstDevice), at(each.copy.srcDevice), each.copy.WidthInBytes);
  const auto& [to, pitch, value, unit, width, rows, context] = each.fill;
  if (unit != 0 && (to | pitch) % unit != 0) throw std::logic_error("a fill is not aligned");
  for (std::size_t done = 0; done < width * rows; ++done)
    std::memcpy(at(to + done / width * pitch + done % width * unit), &value, unit);
}

CUresult add_node(CUgraphNode* added, CUgraph into, const CUgraphNode* dependencies,
                  const CUgraphEdgeData* edges, std::size_t count, CUgraphNodeParams* parameters) {
  node each{parameters->type, {dependencies, dependencies + count}, {edges, edges + count}};
  set_transfer(each, *parameters);
  if (each.type == CU_GRAPH_NODE_TYPE_GRAPH)
    each.child = std::make_shared<graph>(model_graphs::of(parameters->graph.graph));
  if (each.type == CU_GRAPH_NODE_TYPE_CONDITIONAL) {
    each.child = std::make_shared<graph>();
    parameters->conditional.phGraph_out =
        &graphs->bodies.emplace_back(reinterpret_cast<CUgraph>(each.child.get()));
    each.conditional = parameters->conditional;
  }
  // echelon's own kernels have one thread, and other parameters than a test's.
  if (each.type == CU_GRAPH_NODE_TYPE_KERNEL && !graphs->bodies.empty() &&
      parameters->kernel.blockDimX == 1) {
    each.enabled = false;
  } else if (each.type == CU_GRAPH_NODE_TYPE_KERNEL) {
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
    run_transfer(each);
    if (each.type == CU_GRAPH_NODE_TYPE_KERNEL) status = launch_kernel(each, stream);
    if (each.type == CU_GRAPH_NODE_TYPE_GRAPH ||
        (each.child != nullptr && graphs->conditions.at(each.conditional.handle)))
      status = launch_all(*each.child, stream);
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
  api.create_condition = [](CUgraphConditionalHandle* handle, CUgraph, CUcontext, unsigned initial,
                            unsigned) {
    *handle = 1000 + graphs->conditions.size();
    graphs->conditions.emplace(*handle, initial != 0);
    return CUDA_SUCCESS;
  };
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
  api.node_copy = [](CUgraphNode handle, CUDA_MEMCPY3D* copy) {
    return give(copy, model_graphs::of(handle).copy);
  };
  api.node_allocation = [](CUgraphNode handle, CUDA_MEM_ALLOC_NODE_PARAMS* memory) {
    memory->bytesize = model_graphs::of(handle).copy.WidthInBytes;
    return give(&memory->dptr, model_graphs::of(handle).copy.dstDevice);
  };
  api.node_freeing = [](CUgraphNode handle, CUdeviceptr* address) {
    return give(address, model_graphs::of(handle).copy.dstDevice);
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
  api.update_node = [](CUgraphExec handle, CUgraphNode source, CUgraphNodeParams* parameters) {
    set_transfer(instance_of(handle, source), *parameters);
    return graphs->update_status;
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

/// The byte that `allocate` gives is its context's ID and 1, and is gone after a reset.
void add_memory(driver_api& api) {
  api.allocate = [](CUdeviceptr* address, std::size_t bytes) {
    if (bytes != 1) return plain.allocate(address, bytes);
    const CUresult status = plain.context_id(nullptr, address);
    ++*address;
    return status;
  };
  api.pointer_attributes = [](unsigned, CUpointer_attribute*, void** answers, CUdeviceptr address) {
    const bool is_allocated = std::cmp_equal((address - 1) / model_driver::devices, graphs->resets);
    unsigned long long id = is_allocated ? address : 0;
    for (std::size_t at = 0; at < graphs->device_memory.size(); ++at) {
      const auto memory = graphs->device_memory[at];
      if (address - reinterpret_cast<CUdeviceptr>(memory.data()) < memory.size()) id = 1000 + at;
    }
    give(static_cast<unsigned*>(answers[0]), id != 0 ? unsigned{CU_MEMORYTYPE_DEVICE} : 0U);
    return give(static_cast<unsigned long long*>(answers[1]), id);
  };
  api.query_event = [](CUevent) { return graphs->is_busy ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS; };
  api.await_stream = [](CUstream stream) {
    ++graphs->waits;
    return plain.await_stream(stream);
  };
}

void add_captures(driver_api& api) {
  api.context_id = [](CUcontext context, unsigned long long* id) {
    if (context != nullptr && context != model_driver::current_context) ++graphs->contexts_named;
    return plain.context_id(nullptr, id);
  };
  api.stream_priority = [](CUstream, int* priority) {
    if (model_driver::current_context == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
    return give(priority, graphs->stream_priority);
  };
  // echelon keeps these for good. Each is the address of its context.
  static std::array<CUcontext, 100> streams;
  static std::size_t created = 0;
  api.create_stream = [](CUstream* stream, unsigned, int) {
    streams.at(created) = model_driver::current_context;
    return give(stream, reinterpret_cast<CUstream>(&streams.at(created++)));
  };
  api.stream_context = [](CUstream stream, CUcontext* context) {
    for (CUcontext& each : streams) {
      if (stream == reinterpret_cast<CUstream>(&each)) return give(context, each);
    }
    return plain.stream_context(stream, context);
  };
  api.begin_capture = [](CUstream stream, CUstreamCaptureMode) {
    return create(&graphs->captures[stream], {});
  };
  api.end_capture = [](CUstream stream, CUgraph* handle) {
    *handle = graphs->captures.extract(stream).mapped();
    if (graphs->capture_status != CUDA_SUCCESS) destroy(std::exchange(*handle, nullptr));
    return graphs->capture_status;
  };
  api.capture_status = [](CUstream stream, CUstreamCaptureStatus* status) {
    return give(status, graphs->captures.contains(stream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                          : CU_STREAM_CAPTURE_STATUS_NONE);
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
  add_memory(api);
  add_captures(api);
  graphs = this;
  echelon::detail::active_driver = &api;
}
