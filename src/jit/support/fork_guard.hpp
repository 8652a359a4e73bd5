#pragma once

#include <echelon/linkage.hpp>
#include <mutex>

namespace echelon::ECHELON_DETAIL {

/// While one lives, a `fork` on another thread waits. Its child would inherit the locks of a
/// compile, NVRTC's among them, with no thread to release them. They nest. None may live while its
/// thread waits for the scheduler, whose threads need their own to start a job.
class fork_guard {
 public:
  fork_guard();
  fork_guard(const fork_guard&) = delete;
  fork_guard& operator=(const fork_guard&) = delete;
  ~fork_guard();
};

/// A lock that no child inherits.
class guarded_lock {
 public:
  explicit guarded_lock(std::mutex& mutex) : lock_(mutex) {}

 private:
  fork_guard guard_;
  std::scoped_lock<std::mutex> lock_;
};

}  // namespace echelon::ECHELON_DETAIL
