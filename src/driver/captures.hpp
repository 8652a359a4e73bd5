#pragma once

// Stream captures, and what their graphs keep alive.

#include <memory>
#include <span>
#include <vector>

#include "driver/driver.hpp"

namespace echelon::ECHELON_DETAIL {

/// Run-time kernels, and copies of host memory.
using kept_alive = std::vector<std::shared_ptr<const void>>;

/// Makes `graph` keep these alive, as will whatever is copied or instantiated from it.
void share_with(CUgraph graph, kept_alive kept);

struct capture_state {
  CUstreamCaptureStatus status;
  CUgraph graph;
  std::span<const CUgraphNode> ends;  // what the stream's next node would follow
};

capture_state capture_of(CUstream stream);

/// Whether a capture is open on `stream`, and still valid.
inline bool is_captured(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (stream != CU_STREAM_LEGACY) driver().capture_status(stream, &status);
  return status == CU_STREAM_CAPTURE_STATUS_ACTIVE;
}

/// While it lives, this thread may make the calls that would else invalidate an open capture: its
/// own, or any thread's in global mode.
class sparing_captures {
 public:
  explicit sparing_captures(const driver_api& api) : api_(api) {
    api_.exchange_capture_mode(&mode_);
  }
  sparing_captures(const sparing_captures&) = delete;
  sparing_captures& operator=(const sparing_captures&) = delete;
  ~sparing_captures() { api_.exchange_capture_mode(&mode_); }

 private:
  const driver_api& api_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace echelon::ECHELON_DETAIL
