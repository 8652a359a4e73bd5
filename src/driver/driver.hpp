#pragma once

#include <cudaTypedefs.h>

#include <atomic>

#include "driver/runtimes.hpp"

// Each entry point with the version of its PFN_ type.
#define ECHELON_DRIVER_CALLS(X)                                       \
  X(init, cuInit, 2000)                                               \
  X(version, cuDriverGetVersion, 2020)                                \
  X(device_count, cuDeviceGetCount, 2000)                             \
  X(device_attribute, cuDeviceGetAttribute, 2000)                     \
  X(device_name, cuDeviceGetName, 2000)                               \
  X(current_context, cuCtxGetCurrent, 4000)                           \
  X(set_context, cuCtxSetCurrent, 4000)                               \
  X(context_id, cuCtxGetId, 12000)                                    \
  X(context_device, cuCtxGetDevice, 2000)                             \
  X(context_resource, cuCtxGetDevResource, 12040)                     \
  X(stream_context, cuStreamGetCtx, 9020)                             \
  X(kernel_name, cuKernelGetName, 12030)                              \
  X(kernel_function, cuKernelGetFunction, 12000)                      \
  X(kernel_attribute, cuKernelGetAttribute, 12000)                    \
  X(set_kernel_attribute, cuKernelSetAttribute, 12000)                \
  X(kernel_parameter, cuKernelGetParamInfo, 12040)                    \
  X(function_attribute, cuFuncGetAttribute, 2020)                     \
  X(set_function_attribute, cuFuncSetAttribute, 9000)                 \
  X(active_blocks, cuOccupancyMaxActiveBlocksPerMultiprocessor, 6050) \
  X(active_clusters, cuOccupancyMaxActiveClusters, 11070)             \
  X(largest_cluster, cuOccupancyMaxPotentialClusterSize, 11070)       \
  X(launch, cuLaunchKernelEx, 11060)                                  \
  X(load_library, cuLibraryLoadData, 12000)                           \
  X(unload_library, cuLibraryUnload, 12000)                           \
  X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, 10010)  \
  X(library_kernel, cuLibraryGetKernel, 12000)                        \
  X(library_variable, cuLibraryGetGlobal, 12000)                      \
  X(library_managed, cuLibraryGetManaged, 12000)                      \
  X(copy_to_device, cuMemcpyHtoDAsync, 3020)                          \
  X(copy_to_host, cuMemcpyDtoHAsync, 3020)                            \
  X(create_link, cuLinkCreate, 6050)                                  \
  X(add_to_link, cuLinkAddData, 6050)                                 \
  X(complete_link, cuLinkComplete, 5050)                              \
  X(destroy_link, cuLinkDestroy, 5050)                                \
  X(create_event, cuEventCreate, 2000)                                \
  X(destroy_event, cuEventDestroy, 4000)                              \
  X(record_event, cuEventRecord, 2000)                                \
  X(query_event, cuEventQuery, 2000)                                  \
  X(await_event, cuEventSynchronize, 2000)                            \
  X(elapsed_time, cuEventElapsedTime, 2000)                           \
  X(call_on_host, cuLaunchHostFunc, 10000)                            \
  X(allocate, cuMemAlloc, 3020)                                       \
  X(deallocate, cuMemFree, 3020)                                      \
  X(fill, cuMemsetD8Async, 3020)                                      \
  X(pointer_attributes, cuPointerGetAttributes, 7000)                 \
  X(create_stream, cuStreamCreateWithPriority, 5050)                  \
  X(stream_priority, cuStreamGetPriority, 5050)                       \
  X(await_stream, cuStreamSynchronize, 2000)                          \
  X(begin_capture, cuStreamBeginCapture, 10010)                       \
  X(end_capture, cuStreamEndCapture, 10000)                           \
  X(capture_status, cuStreamIsCapturing, 10000)                       \
  X(capture_info, cuStreamGetCaptureInfo, 12030)                      \
  X(set_capture_ends, cuStreamUpdateCaptureDependencies, 12030)       \
  X(create_graph, cuGraphCreate, 10000)                               \
  X(destroy_graph, cuGraphDestroy, 10000)                             \
  X(graph_nodes, cuGraphGetNodes, 10000)                              \
  X(add_node, cuGraphAddNode, 12030)                                  \
  X(create_condition, cuGraphConditionalHandleCreate, 12030)          \
  X(destroy_node, cuGraphDestroyNode, 10000)                          \
  X(node_type, cuGraphNodeGetType, 10000)                             \
  X(node_dependencies, cuGraphNodeGetDependencies, 12030)             \
  X(node_attribute, cuGraphKernelNodeGetAttribute, 11000)             \
  X(set_node_attribute, cuGraphKernelNodeSetAttribute, 11000)         \
  X(node_kernel, cuGraphKernelNodeGetParams, 12000)                   \
  X(node_child, cuGraphChildGraphNodeGetGraph, 10000)                 \
  X(node_copy, cuGraphMemcpyNodeGetParams, 10000)                     \
  X(node_allocation, cuGraphMemAllocNodeGetParams, 11040)             \
  X(node_freeing, cuGraphMemFreeNodeGetParams, 11040)                 \
  X(create_user_object, cuUserObjectCreate, 11030)                    \
  X(retain_user_object, cuGraphRetainUserObject, 11030)               \
  X(instantiate, cuGraphInstantiateWithFlags, 11040)                  \
  X(destroy_executable, cuGraphExecDestroy, 10000)                    \
  X(update_executable, cuGraphExecUpdate, 12000)                      \
  X(update_kernel, cuGraphExecKernelNodeSetParams, 12000)             \
  X(update_node, cuGraphExecNodeSetParams, 12020)                     \
  X(update_child, cuGraphExecChildGraphNodeSetParams, 11010)          \
  X(enable_node, cuGraphNodeSetEnabled, 11060)                        \
  X(launch_graph, cuGraphLaunch, 10000)

namespace echelon::ECHELON_DETAIL {

/// Every call that echelon makes into the driver and the runtime.
struct driver_api {
#define ECHELON_MEMBER(member, name, since) PFN_##name##_v##since member;
  ECHELON_DRIVER_CALLS(ECHELON_MEMBER)
#undef ECHELON_MEMBER

  /// The kernel behind a `__global__` function, as the runtime that `find` asks knows it.
  CUresult (*symbol_kernel)(CUkernel* kernel, const void* symbol, kernel_finder find);
  /// The device that the runtime would use on this thread.
  CUresult (*runtime_device)(CUdevice* device);
  /// Makes that device's primary context current, and starts it if need be.
  CUresult (*start_runtime)();
};

/// Null until the driver is first needed. Tests put a model of a driver here.
extern std::atomic<const driver_api*> active_driver;

/// Throws `cuda_error`, saying whether the driver or the device is missing.
[[gnu::cold]] const driver_api& load_driver();

inline const driver_api& driver() {
  const driver_api* api = active_driver.load(std::memory_order_acquire);
  return api != nullptr ? *api : load_driver();
}

/// Throws `cuda_error` for a failure of echelon's own call, made in order to do `purpose`.
void require(CUresult status, const char* purpose);

}  // namespace echelon::ECHELON_DETAIL
