// The one path that every kernel is launched through, and the questions that stop short of it.

#include <echelon/launch/inspect.hpp>
#include <echelon/launch/resident.hpp>

#include "driver/captures.hpp"
#include "driver/driver.hpp"
#include "driver/stream_scope.hpp"
#include "launch/driver_launch.hpp"
#include "launch/kernel_state.hpp"
#include "launch/launch_timer.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

CUresult ask_driver(kernel_state& kernel, const driver_launch& launch, void** arguments) {
  const driver_api& api = driver();
  const CUlaunchConfig* config = launch.config();
  if (CUfunction function = kernel.functions().find(api, kernel.handle(), config->hStream)) {
    const CUresult status = api.launch(config, function, arguments, nullptr);
    if (status != CUDA_ERROR_INVALID_HANDLE) return status;
    kernel.functions().check_streams();
  }
  return api.launch(config, reinterpret_cast<CUfunction>(kernel.handle()), arguments, nullptr);
}

/// Finds the cause of a refusal. Three can be mended: a stream of another context, a thread with no
/// live context, and a limit that the program lowered behind echelon's back.
[[gnu::noinline]] void after_refusal(kernel_state& kernel, const launch_request& request,
                                     const driver_launch& launch, void** arguments,
                                     CUresult status) {
  if (status == CUDA_ERROR_INVALID_HANDLE) {
    kernel.functions().check_streams();
    status = ask_driver(kernel, launch, arguments);
  }
  const bool no_context =
      status == CUDA_ERROR_INVALID_CONTEXT || status == CUDA_ERROR_CONTEXT_IS_DESTROYED;
  const bool over_a_limit = status == CUDA_ERROR_INVALID_VALUE ||
                            status == CUDA_ERROR_INVALID_CLUSTER_SIZE ||
                            status == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ||
                            status == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
  if (status == CUDA_SUCCESS) return;
  if (!no_context && !over_a_limit) kernel.refuse_as_driver(request, status);
  kernel.naming_failures([&] {
    const stream_scope scope(request.stream);
    const auto retry = [&] { return ask_driver(kernel, launch, arguments); };
    if (no_context) status = retry();
    if (status != CUDA_SUCCESS) kernel.mend(request, scope.device(), status, retry);
  });
}

[[gnu::cold, gnu::noinline]] void admit_and_launch(kernel_state& kernel,
                                                   const launch_request& request,
                                                   void** arguments) {
  const auto [can_overlap, shape] = kernel.admit(request);
  launch_request admitted = request;
  admitted.shape = shape;
  const driver_launch launch(admitted, can_overlap);
  if (current_observer != nullptr) current_observer->launching(kernel, request, arguments);
  const timed_launch timed(request.stream);
  const CUresult status = ask_driver(kernel, launch, arguments);
  if (status != CUDA_SUCCESS) after_refusal(kernel, request, launch, arguments, status);
}

/// A capture's graph would else run whatever code is loaded in the place of a dropped kernel.
[[gnu::noinline]] void keep_in_capture(kernel_state& kernel, CUstream stream) {
  if (is_captured(stream)) [[unlikely]]
    kernel.naming_failures([&] { share_with(capture_of(stream).graph, {kernel.owner()}); });
}

template <class Question>
auto ask(kernel_state& kernel, const launch_request& request, Question question) {
  if (const fault found = find_request_fault(request)) kernel.refuse(*found);
  return kernel.naming_failures([&] {
    const stream_scope scope(request.stream);
    return question(scope.device());
  });
}

}  // namespace

constinit thread_local launch_observer* current_observer = nullptr;
constinit thread_local launch_timer* current_timer = nullptr;

void skip_launch() {
  if (current_timer != nullptr) current_timer->skipped();
}

// Each launch in the driver pushes this code and its data out of the processor's caches, so a jump
// or a further cache line costs far more than an instruction. The warm path has neither to spare.
void submit(kernel_state& kernel, const launch_request& request, void** arguments) {
  if (kernel.can_be_dropped && request.stream != CU_STREAM_LEGACY)
    keep_in_capture(kernel, request.stream);
  const allowance::limits known = kernel.known_everywhere();
  const driver_api* api = active_driver.load(std::memory_order_acquire);
  if (!is_ordinary(request) || !kernel_state::covers(known, request) ||
      current_observer != nullptr || api == nullptr) [[unlikely]]
    return admit_and_launch(kernel, request, arguments);
  CUfunction function = kernel.functions().find_quickly(*api);
  if (function == nullptr) [[unlikely]]
    return admit_and_launch(kernel, request, arguments);
  const driver_launch launch(request, known.cluster != 0);
  const CUresult status = api->launch(launch.config(), function, arguments, nullptr);
  if (status != CUDA_SUCCESS) [[unlikely]]
    after_refusal(kernel, request, launch, arguments, status);
}

void prepare_request(kernel_state& kernel, const launch_request& request) {
  ask(kernel, request, [&](CUdevice device) {
    kernel.inspect(request, device);
    kernel.functions().find(driver(), kernel.handle(), request.stream);
  });
}

occupancy_report occupancy_of(kernel_state& kernel, const launch_request& request) {
  // Occupancy does not depend on the grid, so no grid may be the reason for a refusal.
  launch_request any_grid = request;
  any_grid.shape.grid = {0, 0, 0};
  return ask(kernel, any_grid, [&](CUdevice device) { return kernel.occupancy(any_grid, device); });
}

kernel_report report_of(kernel_state& kernel, const launch_request& request) {
  const kernel_facts facts = kernel.naming_failures(
      [&] { return kernel.load_on(stream_scope(request.stream).device()).kernel; });
  return {facts.registers, facts.local_bytes, facts.static_shared, facts.most_threads};
}

u32 resident_grid(kernel_state& kernel, const launch_request& request) {
  const int resident = occupancy_of(kernel, request).resident_blocks;
  const u64 unit = volume(request.shape.grid);
  if (unit == 0 || static_cast<u64>(resident) < unit) {
    kernel.refuse(concat("each element of the grid is ", unit, " blocks, but the device holds ",
                         resident, " at once. Use smaller levels below the grid"));
  }
  return static_cast<u32>(static_cast<u64>(resident) / unit);
}

u32 known_resident_grid(kernel_state& kernel, const launch_request& request) {
  const launch_shape& shape = request.shape;
  const grid_element element{
      kernel.naming_failures([&] { return stream_scope(request.stream).id(); }),
      shape.grid,
      shape.cluster,
      shape.block,
      request.shared_bytes,
      request.has_attributes ? carveout_of(*request.options) : std::nullopt};
  const u64 hash = element.context + shape.block.x + request.shared_bytes;
  if (const u32* known = kernel.resident_grids().find(element, hash)) return *known;
  return kernel.resident_grids().insert(element, hash, resident_grid(kernel, request));
}

}  // namespace echelon::ECHELON_DETAIL
