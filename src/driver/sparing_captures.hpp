#pragma once

#include "driver/driver.hpp"

namespace echelon::ECHELON_DETAIL {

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
