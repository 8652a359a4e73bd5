#pragma once

#include <deque>
#include <functional>
#include <set>

#include "jit/tune/stream_hold.hpp"
#include "launch/kernel_state.hpp"
#include "launch/launch_timer.hpp"

namespace echelon::ECHELON_DETAIL {

/// From the best to the worst.
enum class timing_method : unsigned char {
  /// The stream is held until all the work is queued.
  held,
  /// For work that waits for the GPU: the time in which echelon's launches ran, each held alone.
  each_launch,
  /// Gaps on the host count.
  unheld
};

struct reading {
  double milliseconds = 0;
  /// From the start of the work to its end, whatever the method.
  double whole_milliseconds = 0;
  /// The hold gave up, so the time may have a gap in it.
  bool has_gap = false;
  std::size_t launches = 0;
  std::size_t empty_launches = 0;
  bool uses_other_streams = false;
  /// A launch on another stream did not lie within the time.
  bool has_stray = false;
  /// The code and the shape of each launch.
  std::set<std::string> kernels;

  /// Kernels that echelon does not launch are the program's own, and change only with it.
  [[nodiscard]] std::string fingerprint() const;
};

/// Times what a function gives a stream to do, and watches what it launches.
class stopwatch final : launch_observer, launch_timer {
 public:
  explicit stopwatch(CUstream stream);

  /// Waits for the work, so a kernel's own failure is put down to this call. `patience` is how long
  /// the host may take to queue it.
  reading time(const std::function<void()>& work, timing_method method,
               std::chrono::duration<double> patience = {});

 private:
  /// Two events, in the context of a stream.
  struct interval {
    explicit interval(CUstream stream);

    struct destroy {
      void operator()(CUevent event) const;
    };
    std::unique_ptr<CUevent_st, destroy> start;
    std::unique_ptr<CUevent_st, destroy> end;
    bool is_elsewhere = false;
  };

  void launching(kernel_state& kernel, const launch_request& request) override;
  void before(CUstream stream) override;
  void after(CUstream stream) noexcept override;
  void skipped() override { ++now_.empty_launches; }

  void record(CUevent event) const;
  void settle();

  CUstream stream_;
  interval whole_;
  /// Around single launches. The first `used_` are this run's.
  std::deque<interval> parts_;
  std::size_t used_ = 0;
  bool is_in_part_ = false;
  std::optional<stream_hold> part_hold_;
  timing_method method_ = timing_method::held;
  std::chrono::duration<double> patience_{};
  reading now_;
};

}  // namespace echelon::ECHELON_DETAIL
