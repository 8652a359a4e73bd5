#include "driver/stream_scope.hpp"

#include "driver/driver.hpp"

namespace echelon::ECHELON_DETAIL {

// cuStreamGetDevice would be shorter, but it invalidates a capture on the stream.
stream_scope::stream_scope(CUstream stream) {
  const driver_api& api = driver();
  require(api.current_context(&callers_), "find the current context");
  CUresult status = api.stream_context(stream, &streams_);
  const bool is_default = stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
  if (is_default &&
      (status == CUDA_ERROR_INVALID_CONTEXT || status == CUDA_ERROR_CONTEXT_IS_DESTROYED)) {
    require(api.start_runtime(), "start the device");
    status = api.stream_context(stream, &streams_);
  }
  if (status == CUDA_SUCCESS && streams_ != callers_) status = api.set_context(streams_);
  if (status == CUDA_SUCCESS) status = api.context_device(&device_);
  if (status != CUDA_SUCCESS) api.set_context(callers_);
  require(status, "find the stream's device");
}

unsigned long long stream_scope::id() const {
  unsigned long long own = 0;
  require(driver().context_id(streams_, &own), "identify the stream's context");
  return own;
}

stream_scope::~stream_scope() {
  if (streams_ != callers_) driver().set_context(callers_);
}

}  // namespace echelon::ECHELON_DETAIL
