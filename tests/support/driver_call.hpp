#pragma once

#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

#include <stdexcept>

/// An entry point of the driver, which the tests do not link.
template <class Function>
Function driver_call(const char* name, unsigned version) {
  void* symbol = nullptr;
  cudaGetDriverEntryPointByVersion(name, &symbol, version, cudaEnableDefault);
  if (symbol == nullptr) throw std::runtime_error(name);
  return reinterpret_cast<Function>(symbol);
}

#define DRIVER_CALL(name, version) driver_call<PFN_##name##_v##version>(#name, version)
