#include "jit/tune/stream_hold.hpp"

#include <condition_variable>
#include <mutex>

#include "driver/driver.hpp"
#include "driver/stream_scope.hpp"

namespace echelon::ECHELON_DETAIL {

struct stream_hold::gate {
  std::mutex mutex;
  std::condition_variable opened;
  std::chrono::duration<double> patience{};
  bool is_open = false;
  bool gave_up = false;
};

stream_hold::stream_hold(CUstream stream, std::chrono::duration<double> patience)
    : gate_(std::make_shared<gate>()) {
  gate_->patience = patience;
  const auto wait = [](void* address) {
    const std::unique_ptr<std::shared_ptr<gate>> share(
        static_cast<std::shared_ptr<gate>*>(address));
    gate& own = **share;
    std::unique_lock lock(own.mutex);
    own.gave_up = !own.opened.wait_for(lock, own.patience, [&] { return own.is_open; });
  };
  const stream_scope scope(stream);
  auto* const share = new std::shared_ptr(gate_);
  const CUresult status = driver().call_on_host(stream, wait, share);
  if (status != CUDA_SUCCESS) delete share;
  require(status,
          "hold the stream");  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): `wait` has it
}

bool stream_hold::release() noexcept {
  const std::scoped_lock lock(gate_->mutex);
  gate_->is_open = true;
  gate_->opened.notify_one();
  return !gate_->gave_up;
}

}  // namespace echelon::ECHELON_DETAIL
