#pragma once

#include <vector>

#include "jit/support/files.hpp"

namespace echelon::ECHELON_DETAIL {

/// Learns which headers a compile reads. NVRTC has no -M, but from CUDA 13 its time trace lists
/// them.
///
/// NVRTC aborts the process if it cannot write the trace, as on a full disk, so the name that it is
/// given is a link to a file in memory.
class header_trace {
 public:
  /// Throws `std::system_error`.
  header_trace();
  header_trace(const header_trace&) = delete;
  header_trace& operator=(const header_trace&) = delete;
  ~header_trace();

  [[nodiscard]] std::string flag() const { return "--fdevice-time-trace=" + name_; }

  /// Headers given as text are listed too, by name. Nothing if NVRTC wrote no trace.
  [[nodiscard]] std::optional<std::vector<std::string>> headers() const;

 private:
  descriptor memory_;
  std::string name_;
};

/// The headers in the JSON of a trace. Nothing if it lists none, or one cannot be read.
std::optional<std::vector<std::string>> headers_in_trace(std::string_view json);

}  // namespace echelon::ECHELON_DETAIL
