#include "jit/tune/stopwatch.hpp"

#include <algorithm>
#include <limits>

#include "driver/captures.hpp"
#include "driver/driver.hpp"
#include "driver/stream_scope.hpp"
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

struct time_span {
  double start;
  double length;
};

/// Where spans overlap, that time counts once.
double time_covered(std::vector<time_span>& spans) {
  std::ranges::sort(spans, {}, &time_span::start);
  double covered = 0;
  double end = -std::numeric_limits<double>::infinity();
  for (const auto& [start, length] : spans) {
    covered += length - std::min(std::max(end - start, 0.0), length);
    end = std::max(end, start + length);
  }
  return covered;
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

stopwatch::stopwatch(CUstream stream) : stream_(stream), whole_(stream) {}

reading stopwatch::time(const std::function<void()>& work, timing_method method,
                        std::chrono::duration<double> patience) {
  now_ = {};
  used_ = 0;
  method_ = method;
  patience_ = patience;
  {
    std::optional<stream_hold> hold;
    if (method == timing_method::held) hold.emplace(stream_, patience);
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
  now_.whole_milliseconds = milliseconds_between(whole_.start, whole_.end);
  std::vector<time_span> launches;
  for (std::size_t at = 0; at < used_; ++at) {
    const interval& part = parts_[at];
    require(driver().await_event(part.end.get()), "run it");
    const double start = milliseconds_between(whole_.start, part.start);
    launches.push_back({start, milliseconds_between(part.start, part.end)});
    if (part.is_elsewhere && (start < slack || milliseconds_between(part.end, whole_.end) < slack))
      now_.has_stray = true;
  }
  now_.milliseconds =
      method_ == timing_method::each_launch ? time_covered(launches) : now_.whole_milliseconds;
}

void stopwatch::record(CUevent event) const {
  const stream_scope scope(stream_);
  require(driver().record_event(event, stream_), "record an event");
}

void stopwatch::launching(kernel_state& kernel, const launch_request& request) {
  now_.kernels.insert(concat(kernel.fingerprint(), ' ', by(request.shape.block), ' ',
                             by(request.shape.cluster), ' ', request.shared_bytes));
}

void stopwatch::before(CUstream stream) {
  const stream_scope scope(stream);
  if (capture_of(stream).status != CU_STREAM_CAPTURE_STATUS_NONE) return;
  ++now_.launches;
  const bool is_elsewhere = stream != stream_;
  now_.uses_other_streams |= is_elsewhere;
  if (!is_elsewhere && method_ != timing_method::each_launch) return;

  if (used_ == parts_.size()) parts_.emplace_back(stream_);
  interval& part = parts_[used_];
  part.is_elsewhere = is_elsewhere;
  if (method_ == timing_method::each_launch) part_hold_.emplace(stream, patience_);
  // A stream of another context refuses the event.
  is_in_part_ = driver().record_event(part.start.get(), stream) == CUDA_SUCCESS;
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
  if (part_hold_) now_.has_gap |= !part_hold_->release();
  part_hold_.reset();
}

}  // namespace echelon::ECHELON_DETAIL
