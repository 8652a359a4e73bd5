#pragma once

#include <deque>
#include <functional>
#include <set>

#include "jit/tune/stream_hold.hpp"
#include "launch/kernel_state.hpp"
#include "launch/launch_timer.hpp"

namespace echelon::ECHELON_DETAIL {

struct reading {
  double milliseconds = 0;
  /// The hold gave up, so the time may have a gap in it.
  bool has_gap = false;
  std::size_t launches = 0;
  std::size_t empty_launches = 0;
  bool uses_other_streams = false;
  /// A launch on another stream did not lie within the time.
  bool has_stray = false;
  /// The code and the block of each launch.
  std::set<std::string> kernels;
  /// The same with its grid, and its arguments if the stopwatch reads those.
  std::multiset<std::string> whole_launches;
  std::set<std::string> recipes;

  /// Kernels that echelon does not launch are the program's own, and change only with it.
  [[nodiscard]] std::string fingerprint() const;
};

/// Times what a function gives a stream to do, and watches what it launches.
class stopwatch final : launch_observer, launch_timer {
 public:
  stopwatch(CUstream stream, tuning_code& code, bool reads_arguments);

  /// Waits for the work, so a kernel's own failure is put down to this call. With `patience`, the
  /// stream is held for up to that long while the host queues the work. Without, the host's gaps
  /// count.
  reading time(const std::function<void()>& work,
               std::optional<std::chrono::duration<double>> patience = {});

 private:
  /// Two events, in the context of a stream.
  struct interval {
    explicit interval(CUstream stream);

    struct destroy {
      void operator()(CUevent event) const;
    };
    std::unique_ptr<CUevent_st, destroy> start;
    std::unique_ptr<CUevent_st, destroy> end;
  };

  void launching(kernel_state& kernel, const launch_request& request, void** arguments) override;
  tuning_code* code_of_tuning() override { return &code_; }
  void before(CUstream stream) override;
  void after(CUstream stream) noexcept override;
  void skipped() override { ++now_.empty_launches; }

  void record(CUevent event) const;
  void settle();

  CUstream stream_;
  tuning_code& code_;
  bool reads_arguments_;
  interval whole_;
  /// Around the launches on other streams. The first `used_` are this run's.
  std::deque<interval> parts_;
  std::size_t used_ = 0;
  bool is_in_part_ = false;
  /// A load would wait for the stream that is held, so what was launched stays loaded.
  std::set<std::shared_ptr<const void>> launched_;
  reading now_;
};

}  // namespace echelon::ECHELON_DETAIL
