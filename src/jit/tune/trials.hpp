#pragma once

#include <echelon/jit/tune.hpp>

#include "jit/load/tuning_code.hpp"
#include "jit/tune/contender.hpp"
#include "jit/tune/gpu_turn.hpp"

namespace echelon::ECHELON_DETAIL {

/// Runs the user's `reset`, `run` and `check`, and puts each failure down to its cause. Its members
/// throw if no other candidate could run either.
class trials {
 public:
  explicit trials(const tune_request& request);
  trials(const trials&) = delete;
  trials& operator=(const trials&) = delete;
  ~trials();

  /// Compiles, warms and checks it. With `may_skip`, a recording whose code is not ready leaves it
  /// untried.
  void run_first(contender& one, bool may_skip);

  /// Nothing if it fails.
  std::optional<reading> run_timed(contender& one, bool holds_stream);

  /// The time of no work at all.
  double time_nothing();

  [[nodiscard]] tuning_code::seconds time_spent() const {
    return std::chrono::steady_clock::now() - start_;
  }
  /// Of the budget. Infinite if there is none.
  [[nodiscard]] tuning_code::seconds time_left() const;

  [[nodiscard]] const tuning_code& code() const { return code_; }

 private:
  [[nodiscard]] gpu_turn take_turn() const;
  void prepare(const contender& one);
  /// Calls `run`, and launches what that has recorded.
  void call(contender& one, bool may_skip);
  /// Empty, unless the runtime's last error is no longer `before`, and is a launch's refusal.
  [[nodiscard]] std::string unchecked_refusal(cudaError_t before) const;
  void fail(contender& one, const std::string& cause) const;
  [[nodiscard]] CUresult await(CUstream stream) const;

  const tune_request& request_;
  /// Once earlier work is done.
  std::chrono::steady_clock::time_point start_;
  tuning_code code_;
  stopwatch watch_;
  bool has_seen_gap_ = false;
  /// To write over it leaves nothing else in the L2 cache.
  CUdeviceptr filler_ = 0;
  std::size_t filler_bytes_ = 0;
};

/// The start of each error.
std::string cannot_tune(const tune_request& request);

}  // namespace echelon::ECHELON_DETAIL
