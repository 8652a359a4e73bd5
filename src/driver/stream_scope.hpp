#pragma once

#include <cuda.h>

#include <echelon/linkage.hpp>

namespace echelon::ECHELON_DETAIL {

/// Makes a stream's context current, and puts the caller's back. For a default stream on a thread
/// with no live context, that is the one the runtime would start.
class stream_scope {
 public:
  explicit stream_scope(CUstream stream);
  stream_scope(const stream_scope&) = delete;
  stream_scope& operator=(const stream_scope&) = delete;
  ~stream_scope();

  [[nodiscard]] CUdevice device() const { return device_; }
  [[nodiscard]] CUcontext context() const { return streams_; }
  /// The context's, which no other ever gets.
  [[nodiscard]] unsigned long long id() const;

 private:
  CUcontext callers_ = nullptr;
  CUcontext streams_ = nullptr;
  CUdevice device_ = 0;
};

}  // namespace echelon::ECHELON_DETAIL
