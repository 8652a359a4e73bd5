#pragma once

#include "driver/driver.hpp"
#include "support/append_only_map.hpp"

namespace echelon::detail {

/// The driver finds a `CUkernel`'s function by its name on every launch, at about 2 ns a character,
/// and the name of a kernel template has hundreds. A `CUfunction` is spared that, but it dies with
/// its context, whose address outlives a reset. So functions are kept by the context's ID.
class function_cache {
 public:
  /// What to launch on `stream`. Unless that belongs to the current context, it is `kernel` itself.
  CUfunction find(CUkernel kernel, CUstream stream) {
    const driver_api& api = driver();
    auto* const anywhere = reinterpret_cast<CUfunction>(kernel);
    unsigned long long id = 0;
    if (api.context_id(nullptr, &id) != CUDA_SUCCESS) return anywhere;
    const entry* known = by_id_.find(id, id);
    if (known != nullptr) return belongs(stream, known->context) ? known->function : anywhere;

    entry added{};
    if (api.current_context(&added.context) != CUDA_SUCCESS || !belongs(stream, added.context) ||
        api.kernel_function(&added.function, kernel) != CUDA_SUCCESS) {
      return anywhere;
    }
    return by_id_.insert(id, id, added).function;
  }

 private:
  struct entry {
    CUcontext context;
    CUfunction function;
  };

  static bool belongs(CUstream stream, CUcontext current) {
    CUcontext own = nullptr;
    return stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD ||
           (driver().stream_context(stream, &own) == CUDA_SUCCESS && own == current);
  }

  append_only_map<unsigned long long, entry, 3> by_id_;
};

}  // namespace echelon::detail
