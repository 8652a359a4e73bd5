#include "jit/tune/stopwatch.hpp"

#include <cstring>

#include "driver/captures.hpp"
#include "driver/driver.hpp"
#include "driver/stream_scope.hpp"
#include "graph/context.hpp"
#include "support/binary.hpp"
#include "support/restoring.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

double milliseconds_between(const auto& start, const auto& end) {
  float elapsed = 0;
  require(driver().elapsed_time(&elapsed, start.get(), end.get()), "time it");
  return elapsed;
}

/// All but the addresses that the driver knows, which differ from run to run.
std::string argument_text_of(CUkernel kernel, void** arguments) {
  std::string text;
  for (std::size_t at = 0, offset = 0, size = 0; arguments[at] != nullptr; ++at) {
    require(driver().kernel_parameter(kernel, at, &offset, &size), "read the kernel's parameters");
    for (std::size_t done = 0; done < size; done += sizeof(u64)) {
      u64 word = 0;
      std::memcpy(&word, static_cast<const char*>(arguments[at]) + done,
                  std::min(size - done, sizeof word));
      text += memory_facts::at(word).type == 0 ? concat(' ', word) : " address";
    }
  }
  return text;
}

}  // namespace

std::string reading::fingerprint() const {
  return kernels.empty() ? build_stamp(binary_of(nullptr)) : join(kernels, "\n");
}

stopwatch::interval::interval(CUstream stream) {
  const stream_scope scope(stream);
  for (auto* own : {&start, &end}) {
    CUevent event = nullptr;
    require(driver().create_event(&event, CU_EVENT_DEFAULT), "create an event");
    own->reset(event);
  }
}

void stopwatch::interval::destroy::operator()(CUevent event) const {
  driver().destroy_event(event);
}

stopwatch::stopwatch(CUstream stream, tuning_code& code, bool reads_arguments)
    : stream_(stream), code_(code), reads_arguments_(reads_arguments), whole_(stream) {}

reading stopwatch::time(const std::function<void()>& work,
                        std::optional<std::chrono::duration<double>> patience) {
  now_ = {};
  used_ = 0;
  {
    std::optional<stream_hold> hold;
    if (patience) hold.emplace(stream_, *patience);
    record(whole_.start.get());
    {
      const restoring<launch_observer*> observing(current_observer, this);
      const restoring<launch_timer*> timing(current_timer, this);
      work();
    }
    record(whole_.end.get());
    if (hold) now_.has_gap = !hold->release();
  }
  settle();
  return std::move(now_);
}

void stopwatch::settle() {
  // The GPU's clock may tick this coarsely.
  constexpr double slack = -0.001;
  require(driver().await_event(whole_.end.get()), "run it");
  now_.milliseconds = milliseconds_between(whole_.start, whole_.end);
  for (std::size_t at = 0; at < used_; ++at) {
    const interval& part = parts_[at];
    require(driver().await_event(part.end.get()), "run it");
    now_.has_stray |= milliseconds_between(whole_.start, part.start) < slack ||
                      milliseconds_between(part.end, whole_.end) < slack;
  }
}

void stopwatch::record(CUevent event) const {
  const stream_scope scope(stream_);
  require(driver().record_event(event, stream_), "record an event");
}

void stopwatch::launching(kernel_state& kernel, const launch_request& request, void** arguments) {
  launched_.insert(kernel.owner());
  const std::string code = concat(kernel.fingerprint(), ' ', by(request.shape.block), ' ',
                                  by(request.shape.cluster), ' ', request.shared_bytes);
  now_.kernels.insert(code);
  now_.recipes.insert(kernel.recipe());
  now_.whole_launches.insert(
      concat(code, ' ', by(request.shape.grid),
             reads_arguments_ ? argument_text_of(kernel.handle(), arguments) : ""));
}

void stopwatch::before(CUstream stream) {
  const stream_scope scope(stream);
  if (capture_of(stream).status != CU_STREAM_CAPTURE_STATUS_NONE) return;
  ++now_.launches;
  if (stream == stream_) return;
  now_.uses_other_streams = true;
  if (used_ == parts_.size()) parts_.emplace_back(stream_);
  // A stream of another context refuses the event.
  is_in_part_ = driver().record_event(parts_[used_].start.get(), stream) == CUDA_SUCCESS;
  now_.has_stray |= !is_in_part_;
}

void stopwatch::after(CUstream stream) noexcept {
  try {
    if (std::exchange(is_in_part_, false)) {
      const stream_scope scope(stream);
      require(driver().record_event(parts_[used_].end.get(), stream), "record an event");
      ++used_;
    }
  } catch (const std::exception&) {
    now_.has_stray = true;
  }
}

}  // namespace echelon::ECHELON_DETAIL
