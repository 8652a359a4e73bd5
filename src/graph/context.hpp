#pragma once

#include <mutex>
#include <vector>

#include "driver/stream_scope.hpp"

namespace echelon::ECHELON_DETAIL {

/// What graphs keep of a context. It lasts, and holds no handle of the context, since nothing tells
/// when that ends and the driver may not be given a dead one.
class graph_context {
 public:
  static graph_context& of(const stream_scope& scope);

  const unsigned long long id;

  explicit graph_context(unsigned long long own);

  /// Whether its memory is still there. A green context's is that of the context that it is part
  /// of.
  [[nodiscard]] bool has_memory() const;

  /// One of its streams, or null if it has ended.
  [[nodiscard]] CUstream any_stream() const;

  /// A stream to capture on, which is not blocking, or no thread could use the default stream
  /// meanwhile. It ends with the context, so a library's handle may go on naming it.
  CUstream borrow_stream(CUstream like, int priority);
  void give_back(CUstream stream, int priority);

 private:
  CUdeviceptr witness_ = 0;
  unsigned long long witness_id_ = 0;
  CUstream first_ = nullptr;
  std::mutex mutex_;
  std::vector<std::pair<int, CUstream>> idle_;
};

/// What the driver knows of the memory at an address. Both are 0 for pageable memory, and for that
/// of a captured `cudaMallocAsync`.
struct memory_facts {
  unsigned long long type;
  unsigned long long id;  // which no other allocation ever gets

  static memory_facts at(CUdeviceptr address);
  bool operator==(const memory_facts&) const = default;
};

}  // namespace echelon::ECHELON_DETAIL
