#pragma once

#include <cuda.h>

#include <chrono>
#include <echelon/linkage.hpp>
#include <memory>

namespace echelon::ECHELON_DETAIL {

/// Keeps a stream from going on while it lives, so that the work queued meanwhile runs with no gap.
/// It gives up after `patience`, since the host may be waiting for that work.
class stream_hold {
 public:
  stream_hold(CUstream stream, std::chrono::duration<double> patience);
  stream_hold(const stream_hold&) = delete;
  stream_hold& operator=(const stream_hold&) = delete;
  ~stream_hold() { release(); }

  /// False if it had given up.
  bool release() noexcept;

 private:
  struct gate;
  std::shared_ptr<gate> gate_;
};

}  // namespace echelon::ECHELON_DETAIL
