#include "support/model_driver.hpp"

#include <driver_types.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

#include "driver/driver.hpp"

namespace {

using echelon::detail::driver_api;

constexpr int default_shared = 49152;
model_driver* model = nullptr;

// Handles are addresses in these.
std::array<char, model_driver::devices> streams, contexts, functions;
char the_kernel, the_side_stream;

template <class Handle>
int device_of(Handle handle, const std::array<char, model_driver::devices>& table) {
  return reinterpret_cast<const char*>(handle) == table.data() ? 0 : 1;
}

template <class T, class Value>
CUresult answer(T* out, Value value) {
  const std::scoped_lock lock(model->mutex);
  ++model->other_calls;
  *out = static_cast<T>(value);
  return CUDA_SUCCESS;
}

int shared_limit(int device) {
  const std::scoped_lock lock(model->mutex);
  const std::vector<int>& set = model->shared_limits[device];
  return set.empty() ? default_shared - model->kernel.at(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
                     : set.back();
}

CUresult read_attribute(int* value, CUfunction_attribute attribute, int device) {
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
    return answer(value, shared_limit(device));
  }
  if (attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) {
    return answer(value, model->large_clusters[device]);
  }
  return answer(value, model->kernel.contains(attribute) ? model->kernel.at(attribute) : 0);
}

CUresult write_attribute(CUfunction_attribute attribute, int value, CUkernel, CUdevice device) {
  const std::scoped_lock lock(model->mutex);
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
    model->shared_limits[device].push_back(value);
  } else {
    model->large_clusters[device] = value != 0;
  }
  return CUDA_SUCCESS;
}

CUresult device_attribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const int architecture = model->architectures.at(static_cast<std::size_t>(device));
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return answer(value, architecture / 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return answer(value, architecture % 10);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return answer(value, model_driver::multiprocessors);
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return answer(value, 2048);
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return answer(value, 65536);
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return answer(value, default_shared);
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
      return answer(value, model_driver::most_shared);
    case CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK: return answer(value, 1024);
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: return answer(value, 233472);
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return answer(value, model_driver::l2_bytes);
    case CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH: return answer(value, 1);
    default: return CUDA_ERROR_INVALID_VALUE;
  }
}

/// Null for a default stream on a thread with no context.
CUcontext context_for(CUstream stream) {
  if (stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD) {
    return model_driver::current_context;
  }
  return model_driver::context_of(
      stream == model_driver::side_stream() ? 0 : device_of(stream, streams));
}

double& clock_of(CUstream stream) {
  return stream == model_driver::side_stream() ? model->side_clock : model->clock;
}

int blocks_per_multiprocessor(unsigned threads) {
  return static_cast<int>(std::min(model->most_blocks, 2048 / threads));
}

CUresult launch(const CUlaunchConfig* config, CUfunction function, void** arguments, void**) {
  CUcontext context = context_for(config->hStream);
  if (context == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  if (model->launch_status != CUDA_SUCCESS) return model->launch_status;
  const int device = device_of(context, contexts);
  const bool by_function = reinterpret_cast<char*>(function) != &the_kernel;
  if (by_function && device_of(function, functions) != device) return CUDA_ERROR_INVALID_HANDLE;
  if (static_cast<int>(config->sharedMemBytes) > shared_limit(device))
    return CUDA_ERROR_INVALID_VALUE;
  if (!model->recording) return CUDA_SUCCESS;

  model_driver::launch_record record{
      *config, {config->attrs, config->attrs + config->numAttrs}, {}, device, by_function};
  const int resident = model_driver::multiprocessors * blocks_per_multiprocessor(config->blockDimX);
  if (record.find(CU_LAUNCH_ATTRIBUTE_COOPERATIVE) != nullptr &&
      static_cast<int>(config->gridDimX) > resident) {
    return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
  }
  for (const std::size_t size : model->parameter_sizes) {
    record.arguments.emplace_back(static_cast<const char*>(*arguments++), size);
  }
  const std::scoped_lock lock(model->mutex);
  clock_of(config->hStream) += model->milliseconds[config->blockDimX];
  model->launches.push_back(record);
  return CUDA_SUCCESS;
}

void add_devices(driver_api& api) {
  api.version = [](int* version) { return answer(version, model->driver_version); };
  api.device_count = [](int* count) { return answer(count, model_driver::devices); };
  api.device_attribute = device_attribute;
  api.device_name = [](char* name, int size, CUdevice device) {
    std::snprintf(name, static_cast<std::size_t>(size), "Model GPU %d", device);
    return CUDA_SUCCESS;
  };
  api.current_context = [](CUcontext* context) {
    return answer(context, model_driver::current_context);
  };
  api.set_context = [](CUcontext context) {
    return answer(&model_driver::current_context, context);
  };
  api.context_device = [](CUdevice* device) {
    return answer(device, device_of(model_driver::current_context, contexts));
  };
  api.context_resource = [](CUcontext context, CUdevResource* resource, CUdevResourceType) {
    return answer(&resource->sm.smCount, device_of(context, contexts) == 0
                                             ? model_driver::multiprocessors
                                             : model->second_context_multiprocessors);
  };
  api.stream_context = [](CUstream stream, CUcontext* context) {
    *context = context_for(stream);
    return *context == nullptr ? CUDA_ERROR_INVALID_CONTEXT : CUDA_SUCCESS;
  };
  api.context_id = [](CUcontext, unsigned long long* id) {
    const int number =
        model->resets * model_driver::devices + device_of(model_driver::current_context, contexts);
    *id = static_cast<unsigned>(number);
    return model_driver::current_context == nullptr ? CUDA_ERROR_INVALID_CONTEXT : CUDA_SUCCESS;
  };
  api.runtime_device = [](CUdevice* device) { return answer(device, 0); };
  api.start_runtime = [] {
    return answer(&model_driver::current_context, model_driver::context_of(0));
  };
}

void add_kernels(driver_api& api) {
  api.symbol_kernel = [](CUkernel* kernel, const void* symbol,
                         echelon::detail::kernel_finder find) {
    if (model->separate_runtimes && find != echelon::detail::finder_of(symbol))
      return static_cast<CUresult>(cudaErrorInvalidDeviceFunction);
    const std::scoped_lock lock(model->mutex);
    ++model->kernel_lookups;
    *kernel = reinterpret_cast<CUkernel>(&the_kernel);
    return CUDA_SUCCESS;
  };
  api.kernel_name = [](const char** name, CUkernel) { return answer(name, "_Z4blurPfi"); };
  api.kernel_function = [](CUfunction* function, CUkernel) {
    const auto device =
        static_cast<std::size_t>(device_of(model_driver::current_context, contexts));
    *function = reinterpret_cast<CUfunction>(&functions.at(device));
    const std::scoped_lock lock(model->mutex);
    ++model->function_lookups;
    return model->load_status;
  };
  api.kernel_attribute = [](int* value, CUfunction_attribute attribute, CUkernel, CUdevice device) {
    return read_attribute(value, attribute, device);
  };
  api.set_kernel_attribute = write_attribute;
  api.function_attribute = [](int* value, CUfunction_attribute attribute, CUfunction function) {
    return read_attribute(value, attribute, device_of(function, functions));
  };
  api.kernel_parameter = [](CUkernel, std::size_t index, std::size_t* offset, std::size_t* size) {
    *offset = 0;
    if (index >= model->parameter_sizes.size()) ++model->parameters_refused;
    return index < model->parameter_sizes.size() ? answer(size, model->parameter_sizes[index])
                                                 : CUDA_ERROR_INVALID_VALUE;
  };
  api.active_blocks = [](int* blocks, CUfunction, int threads, std::size_t) {
    return answer(blocks, blocks_per_multiprocessor(static_cast<unsigned>(threads)));
  };
  api.active_clusters = [](int* clusters, CUfunction, const CUlaunchConfig* config) {
    const auto declared = model->kernel.find(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
    if (declared != model->kernel.end() && !model->grid_counts_clusters &&
        static_cast<int>(config->gridDimX) % declared->second != 0) {
      return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    }
    return answer(clusters, 30);
  };
  api.largest_cluster = [](int* blocks, CUfunction function, const CUlaunchConfig*) {
    return answer(blocks, model->large_clusters[device_of(function, functions)] ? 16 : 8);
  };
  api.launch = launch;
}

void add_libraries(driver_api& api) {
  api.load_library = [](CUlibrary* library, const void*, auto...) {
    const std::scoped_lock lock(model->mutex);
    static std::array<char, 1000> handles;
    static std::size_t loads = 0;
    *library = reinterpret_cast<CUlibrary>(&handles.at(loads++ % handles.size()));
    if (model->load_status == CUDA_SUCCESS) model->loaded_libraries.insert(*library);
    return model->load_status;
  };
  api.unload_library = [](CUlibrary library) {
    const std::scoped_lock lock(model->mutex);
    // What an earlier test dropped is unloaded late, and does not count.
    if (model->loaded_libraries.erase(library) != 0) ++model->unloaded_libraries;
    if (model_driver::capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED) model->ended_a_capture = true;
    return CUDA_SUCCESS;
  };
  api.exchange_capture_mode = [](CUstreamCaptureMode* mode) {
    std::swap(*mode, model_driver::capture_mode);
    return CUDA_SUCCESS;
  };
  api.library_kernel = [](CUkernel* kernel, CUlibrary library, const char*) {
    answer(&model->library_of_last_kernel, library);
    return answer(kernel, reinterpret_cast<CUkernel>(&the_kernel));
  };
  api.library_variable = [](CUdeviceptr* address, std::size_t*, CUlibrary library,
                            const char* symbol) {
    std::string& bytes = model->variables.try_emplace({library, symbol}, 256, '\0').first->second;
    return answer(address, reinterpret_cast<CUdeviceptr>(bytes.data()));
  };
}

/// An event is its stream's clock, as it was last recorded.
void add_events(driver_api& api) {
  api.create_event = [](CUevent* event, unsigned) {
    return answer(event, reinterpret_cast<CUevent>(new double(0)));
  };
  api.destroy_event = [](CUevent event) {
    delete reinterpret_cast<double*>(event);
    return CUDA_SUCCESS;
  };
  api.record_event = [](CUevent event, CUstream stream) {
    return answer(reinterpret_cast<double*>(event), clock_of(stream));
  };
  api.await_event = [](CUevent) { return model->wait(); };
  api.await_stream = [](CUstream) { return model->wait(); };
  api.elapsed_time = [](float* time, CUevent start, CUevent end) {
    return answer(time, *reinterpret_cast<double*>(end) - *reinterpret_cast<double*>(start));
  };
  api.copy_to_device = [](CUdeviceptr to, const void* from, std::size_t size, CUstream) {
    std::memcpy(reinterpret_cast<void*>(to), from, size);  // NOLINT(performance-no-int-to-ptr)
    return CUDA_SUCCESS;
  };
  api.copy_to_host = [](void* to, CUdeviceptr from, std::size_t size, CUstream) {
    std::memcpy(to, reinterpret_cast<void*>(from), size);  // NOLINT(performance-no-int-to-ptr)
    return model->wait();
  };
  api.call_on_host = [](CUstream stream, CUhostFn function, void* argument) {
    // The stream takes a moment to go on, in which others do.
    model->side_clock = model->clock;
    clock_of(stream) += 1;
    model->host_functions.push_back(std::async(std::launch::async, function, argument));
    return CUDA_SUCCESS;
  };
  api.capture_status = [](CUstream, CUstreamCaptureStatus*) { return CUDA_SUCCESS; };
  api.capture_info = [](CUstream, CUstreamCaptureStatus* status, auto...) {
    *status = CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
  };
}

void add_memory(driver_api& api) {
  api.allocate = [](CUdeviceptr* address, std::size_t) {
    return answer(address, 256 * ++model->allocations);
  };
  api.deallocate = [](CUdeviceptr) { return answer(&model->allocations, model->allocations - 1); };
  api.fill = [](CUdeviceptr, unsigned char, std::size_t bytes, CUstream stream) {
    model->fills.push_back(bytes);
    clock_of(stream) += 10;
    return CUDA_SUCCESS;
  };
}

}  // namespace

const CUlaunchAttributeValue* model_driver::launch_record::find(CUlaunchAttributeID id) const {
  const auto found = std::ranges::find(attributes, id, &CUlaunchAttribute::id);
  return found == attributes.end() ? nullptr : &found->value;
}

model_driver::model_driver()
    : kernel{{CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
             {CU_FUNC_ATTRIBUTE_NUM_REGS, 32},
             {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 0},
             {CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, -1},
             {CU_FUNC_ATTRIBUTE_PTX_VERSION, 90}} {
  static driver_api api{};
  add_devices(api);
  add_kernels(api);
  add_libraries(api);
  add_events(api);
  add_memory(api);
  model = this;
  current_context = context_of(0);
  echelon::detail::active_driver = &api;
}

model_driver::~model_driver() {
  echelon::detail::active_driver = nullptr;
  model = nullptr;
}

CUstream model_driver::stream_on(int device) {
  return reinterpret_cast<CUstream>(&streams.at(static_cast<std::size_t>(device)));
}

CUstream model_driver::side_stream() { return reinterpret_cast<CUstream>(&the_side_stream); }

void model_driver::idle(double time) {
  if (host_functions.empty()) clock += time;
}

CUresult model_driver::wait() {
  if (capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED) ended_a_capture = true;
  host_functions.clear();
  return fault;
}

CUcontext model_driver::context_of(int device) {
  return reinterpret_cast<CUcontext>(&contexts.at(static_cast<std::size_t>(device)));
}
