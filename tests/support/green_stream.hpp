#pragma once

#include <stdexcept>

#include "support/driver_call.hpp"

/// A stream of a green context that has 16 multiprocessors.
class green_stream {
 public:
  green_stream() {
    CUdevResource all{};
    CUdevResource part{};
    CUdevResourceDesc description = nullptr;
    unsigned parts = 1;
    succeed(cudaSetDevice(0));
    succeed(DRIVER_CALL(cuDeviceGetDevResource, 12040)(0, &all, CU_DEV_RESOURCE_TYPE_SM));
    succeed(DRIVER_CALL(cuDevSmResourceSplitByCount, 12040)(&part, &parts, &all, nullptr, 0, 16));
    succeed(DRIVER_CALL(cuDevResourceGenerateDesc, 12040)(&description, &part, 1));
    succeed(DRIVER_CALL(cuGreenCtxCreate, 12040)(&context_, description, 0,
                                                 CU_GREEN_CTX_DEFAULT_STREAM));
    succeed(
        DRIVER_CALL(cuGreenCtxStreamCreate, 12050)(&stream_, context_, CU_STREAM_NON_BLOCKING, 0));
  }
  green_stream(const green_stream&) = delete;
  green_stream& operator=(const green_stream&) = delete;

  ~green_stream() {
    cudaStreamDestroy(stream_);
    destroy_(context_);
  }

  [[nodiscard]] CUstream get() const { return stream_; }

 private:
  static void succeed(int status) {
    if (status != 0) throw std::runtime_error("failed to make a green context");
  }

  PFN_cuGreenCtxDestroy_v12040 destroy_ = DRIVER_CALL(cuGreenCtxDestroy, 12040);
  CUgreenCtx context_ = nullptr;
  CUstream stream_ = nullptr;
};
