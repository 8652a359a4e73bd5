#pragma once

#include <cuda.h>

#include <echelon/linkage.hpp>

namespace echelon::ECHELON_DETAIL {

/// While one is set beside a `launch_observer`, it is told just before and after this thread gives
/// the driver a kernel or a graph.
struct launch_timer {
  virtual void before(CUstream stream) = 0;
  virtual void after(CUstream stream) noexcept = 0;
  /// A launch had an empty grid.
  virtual void skipped() = 0;

 protected:
  ~launch_timer() = default;
};

extern constinit thread_local launch_timer* current_timer;

class timed_launch {
 public:
  explicit timed_launch(CUstream stream) : stream_(stream) {
    if (timer_ != nullptr) timer_->before(stream_);
  }
  timed_launch(const timed_launch&) = delete;
  timed_launch& operator=(const timed_launch&) = delete;
  ~timed_launch() {
    if (timer_ != nullptr) timer_->after(stream_);
  }

 private:
  launch_timer* timer_ = current_timer;
  CUstream stream_;
};

}  // namespace echelon::ECHELON_DETAIL
