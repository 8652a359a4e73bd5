#pragma once

#include "driver/driver.hpp"
#include "support/append_only_map.hpp"

namespace echelon::detail {

/// The driver finds a `CUkernel`'s function by its name on every launch, at about 2 ns a character,
/// and the name of a kernel template has hundreds. A `CUfunction` is spared that, but it dies with
/// its context, whose address outlives a reset. So functions are kept by the context's ID.
class function_cache {
 public:
  /// The current context's function, or null if there is none or `stream` is found to be another's.
  CUfunction find(const driver_api& api, CUkernel kernel, CUstream stream) {
    unsigned long long id = 0;
    if (api.context_id(nullptr, &id) != CUDA_SUCCESS) [[unlikely]]
      return nullptr;
    const entry* known = by_id_.find(id, id);
    if (known == nullptr) return add(api, kernel, stream, id);
    if (wary_.load(std::memory_order_relaxed)) [[unlikely]]
      return belongs(api, stream, known->context) ? known->function : nullptr;
    return known->function;
  }

  /// Until this is called, `find` trusts that the stream is the current context's. If it is not,
  /// the driver answers CUDA_ERROR_INVALID_HANDLE, and leaves a capture on the stream open.
  void check_streams() { wary_ = true; }

 private:
  struct entry {
    CUcontext context;
    CUfunction function;
  };

  [[gnu::cold]] CUfunction add(const driver_api& api, CUkernel kernel, CUstream stream,
                               unsigned long long id) {
    entry added{};
    if (api.current_context(&added.context) != CUDA_SUCCESS ||
        !belongs(api, stream, added.context) ||
        api.kernel_function(&added.function, kernel) != CUDA_SUCCESS) {
      return nullptr;
    }
    return by_id_.insert(id, id, added).function;
  }

  static bool belongs(const driver_api& api, CUstream stream, CUcontext current) {
    CUcontext own = nullptr;
    return api.stream_context(stream, &own) == CUDA_SUCCESS && own == current;
  }

  std::atomic<bool> wary_{false};
  append_only_map<unsigned long long, entry, 2> by_id_;
};

}  // namespace echelon::detail
