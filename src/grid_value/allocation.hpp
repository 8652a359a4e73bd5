#pragma once

#include "graph/context.hpp"

namespace echelon::ECHELON_DETAIL {

/// Device memory that starts as zeros. Its last owner may be a graph, which drops it on a thread
/// that may make no CUDA call, so it is freed only by `free_dropped`.
class zeroed_memory {
 public:
  /// It leaves any stream capture open, and waits for no stream but one of its own.
  zeroed_memory(const stream_scope& scope, CUstream like, size_t bytes);
  zeroed_memory(const zeroed_memory&) = delete;
  zeroed_memory& operator=(const zeroed_memory&) = delete;
  ~zeroed_memory();

  [[nodiscard]] CUdeviceptr address() const { return address_; }

  /// Not after a reset of the device.
  [[nodiscard]] bool is_there() const { return memory_facts::at(address_).id == id_; }

 private:
  CUdeviceptr address_ = 0;
  unsigned long long id_ = 0;
};

/// Like `cudaFree`, it waits for the device if there is anything to free.
void free_dropped();

}  // namespace echelon::ECHELON_DETAIL
