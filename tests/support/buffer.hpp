#pragma once

#include <cuda.h>

#include <vector>

namespace user {

/// Stands for a type that owns memory: it cannot be copied, and kernels get a pointer in its place.
struct buffer {
  int* memory;
  mutable std::vector<CUstream> asked_on;

  explicit buffer(int* at) : memory(at) {}
  buffer(const buffer&) = delete;
  buffer& operator=(const buffer&) = delete;
  ~buffer() = default;
};

inline int* to_kernel_argument(CUstream stream, buffer& from) {
  from.asked_on.push_back(stream);
  return from.memory;
}

inline const int* to_kernel_argument(CUstream stream, const buffer& from) {
  from.asked_on.push_back(stream);
  return from.memory;
}

}  // namespace user
