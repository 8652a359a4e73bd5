#pragma once

#include <array>
#include <mutex>

#include "driver/driver.hpp"

namespace echelon::ECHELON_DETAIL {

/// The driver finds a `CUkernel`'s function by its name on every launch, at about 2 ns a character,
/// and the name of a kernel template has hundreds. A `CUfunction` is spared that, but it dies with
/// its context, whose address outlives a reset. So functions are kept by the context's ID. Nothing
/// tells when a context ends, so a new one takes over the slot of an old one.
class function_cache {
 public:
  /// `find` for a warm launch. Null means that only `find` can tell.
  CUfunction find_quickly(const driver_api& api) const {
    unsigned long long id = 0;
    if (wary_.load(std::memory_order_relaxed) || api.context_id(nullptr, &id) != CUDA_SUCCESS)
        [[unlikely]]
      return nullptr;
    return read(id).function;
  }

  /// The function of the context with this ID, if `find` has met it.
  [[nodiscard]] CUfunction known_in(unsigned long long id) const { return read(id).function; }

  /// The current context's function, or null if there is none or `stream` is found to be another's.
  CUfunction find(const driver_api& api, CUkernel kernel, CUstream stream) {
    unsigned long long id = 0;
    if (api.context_id(nullptr, &id) != CUDA_SUCCESS) return nullptr;
    const auto [context, function] = read(id);
    if (function == nullptr) return add(api, kernel, stream, id);
    return !wary_ || belongs(api, stream, context) ? function : nullptr;
  }

  /// Until this is called, `find` trusts that the stream is the current context's. If it is not,
  /// the driver answers CUDA_ERROR_INVALID_HANDLE, and leaves a capture on the stream open.
  void check_streams() { wary_ = true; }

 private:
  struct slot {
    std::atomic<unsigned long long> version{0};  // even while it is empty or being written
    std::atomic<unsigned long long> id{0};
    std::atomic<CUcontext> context{nullptr};
    std::atomic<CUfunction> function{nullptr};
  };

  struct entry {
    CUcontext context;
    CUfunction function;
  };

  [[nodiscard]] entry read(unsigned long long id) const {
    const slot& own = slots_[id % slots_.size()];
    const unsigned long long version = own.version;
    const bool same_context = own.id == id;
    const entry found{own.context, own.function};
    if (!same_context || version % 2 == 0 || version != own.version) [[unlikely]]
      return {};
    return found;
  }

  CUfunction add(const driver_api& api, CUkernel kernel, CUstream stream, unsigned long long id) {
    CUfunction function = nullptr;
    CUcontext context = nullptr;
    if (api.current_context(&context) != CUDA_SUCCESS || !belongs(api, stream, context) ||
        api.kernel_function(&function, kernel) != CUDA_SUCCESS) {
      return nullptr;
    }
    const std::scoped_lock lock(writing_);
    slot& own = slots_[id % slots_.size()];
    own.version += own.version % 2;
    own.id = id;
    own.context = context;
    own.function = function;
    ++own.version;
    return function;
  }

  static bool belongs(const driver_api& api, CUstream stream, CUcontext context) {
    CUcontext own = nullptr;
    return api.stream_context(stream, &own) == CUDA_SUCCESS && own == context;
  }

  std::atomic<bool> wary_{false};
  std::array<slot, 16> slots_;
  std::mutex writing_;
};

}  // namespace echelon::ECHELON_DETAIL
