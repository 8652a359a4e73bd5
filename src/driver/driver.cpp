#include "driver/driver.hpp"

#include <cuda_runtime_api.h>

#include <echelon/error.hpp>

#include "status/driver_symbol.hpp"
#include "status/status.hpp"
#include "support/joined.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// The two APIs number their errors alike. echelon reports this one, so the runtime may forget it.
CUresult from_runtime(cudaError_t status) {
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
  return static_cast<CUresult>(status);
}

CUresult symbol_kernel(CUkernel* kernel, const void* symbol, kernel_finder find) {
  return find(kernel, symbol);
}

CUresult runtime_device(CUdevice* device) { return from_runtime(cudaGetDevice(device)); }

CUresult start_runtime() {
  CUdevice device = 0;
  const CUresult status = runtime_device(&device);
  // The usual cudaFree(nullptr) would break a stream capture that another thread has open.
  return status != CUDA_SUCCESS ? status : from_runtime(cudaSetDevice(device));
}

void* required_symbol(const char* name, int version) {
  void* symbol = driver_symbol(name, version);
  if (symbol == nullptr) {
    throw cuda_error(concat("the CUDA driver lacks ", name,
                            ". Update it to one that supports CUDA 12.4 or later"),
                     CUDA_ERROR_NOT_FOUND);
  }
  return symbol;
}

driver_api resolve() {
  if (driver_symbol("cuInit", 2000) == nullptr) {
    throw cuda_error(
        "no CUDA driver: there is no libcuda.so.1 for CUDA 12 or later. Install the NVIDIA driver",
        cudaErrorInsufficientDriver, cuda_api::runtime);
  }
  driver_api api{};
#define ECHELON_RESOLVE(member, name, since) \
  api.member = reinterpret_cast<PFN_##name##_v##since>(required_symbol(#name, since));
  ECHELON_DRIVER_CALLS(ECHELON_RESOLVE)
#undef ECHELON_RESOLVE
  api.symbol_kernel = symbol_kernel;
  api.runtime_device = runtime_device;
  api.start_runtime = start_runtime;

  const CUresult status = api.init(0);
  if (status == CUDA_ERROR_NO_DEVICE) {
    throw cuda_error("no CUDA device: the driver finds none. Check CUDA_VISIBLE_DEVICES", status);
  }
  require(status, "start the CUDA driver");
  return api;
}

}  // namespace

constinit std::atomic<const driver_api*> active_driver{nullptr};

ECHELON_JOINED const driver_api& load_driver() {
  static const driver_api api = resolve();
  active_driver.store(&api, std::memory_order_release);
  return api;
}

void require(CUresult status, const char* purpose) {
  if (status != CUDA_SUCCESS) {
    throw cuda_error(concat("failed to ", purpose, ": ", describe(status)), status);
  }
}

}  // namespace echelon::ECHELON_DETAIL
