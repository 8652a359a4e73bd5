#pragma once

// This header is meant for every file of a program, so it includes nothing from the standard
// library or CCCL. The types it throws are in <echelon/error.hpp>.

#include <cuda.h>
#include <driver_types.h>

#include <echelon/linkage.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

struct call_site {
  const char* call;
  const char* file;
  int line;
};

[[noreturn]] ECHELON_PER_BINARY void throw_status(cudaError_t status, call_site site);
[[noreturn]] ECHELON_PER_BINARY void throw_status(CUresult status, call_site site);
ECHELON_PER_BINARY void log_status(cudaError_t status, call_site site) noexcept;
ECHELON_PER_BINARY void log_status(CUresult status, call_site site) noexcept;
ECHELON_PER_BINARY cudaError_t last_runtime_error(bool clears);

}  // namespace ECHELON_DETAIL

/// Throws `cuda_error` unless `status` is success. The message has the caller's file and line, and
/// `call` if it is given.
///
/// This header includes neither CCCL nor the standard library.
ECHELON_PER_BINARY inline void check(cudaError_t status, const char* call = nullptr,
                                     const char* file = __builtin_FILE(),
                                     int line = __builtin_LINE()) {
  if (status != cudaSuccess) detail::throw_status(status, {call, file, line});
}

/// `check` for the driver API.
ECHELON_PER_BINARY inline void check(CUresult status, const char* call = nullptr,
                                     const char* file = __builtin_FILE(),
                                     int line = __builtin_LINE()) {
  if (status != CUDA_SUCCESS) detail::throw_status(status, {call, file, line});
}

/// Returns whether `status` is success, and writes the message of `check` to stderr if it is not.
ECHELON_PER_BINARY inline bool check_no_throw(cudaError_t status, const char* call = nullptr,
                                              const char* file = __builtin_FILE(),
                                              int line = __builtin_LINE()) noexcept {
  if (status != cudaSuccess) detail::log_status(status, {call, file, line});
  return status == cudaSuccess;
}

/// `check_no_throw` for the driver API.
ECHELON_PER_BINARY inline bool check_no_throw(CUresult status, const char* call = nullptr,
                                              const char* file = __builtin_FILE(),
                                              int line = __builtin_LINE()) noexcept {
  if (status != CUDA_SUCCESS) detail::log_status(status, {call, file, line});
  return status == CUDA_SUCCESS;
}

}  // namespace echelon

/// `check`, with the text of the call in the message.
#define ECHELON_TRY(...) ::echelon::check((__VA_ARGS__), #__VA_ARGS__)

/// `check_no_throw`, with the text of the call in the message.
#define ECHELON_TRY_NO_THROW(...) ::echelon::check_no_throw((__VA_ARGS__), #__VA_ARGS__)
