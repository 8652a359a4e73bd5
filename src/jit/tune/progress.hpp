#pragma once

#include "jit/tune/agenda.hpp"
#include "jit/tune/trials.hpp"

namespace echelon::ECHELON_DETAIL {

/// Tells a tuning's `progress` of each candidate, once.
class progress_teller {
 public:
  progress_teller(const tune_request& request, const trials& runs, const agenda& plan,
                  const contenders& all);

  /// Unless the tuning searches, it waits for those before `one`.
  void settle(const contender& one);
  /// Tells of those that were not tried.
  void finish();

 private:
  void tell(const std::string& label, const std::string& failure);
  [[nodiscard]] bool is_tried(std::size_t place) const;

  const tune_request& request_;
  const trials& runs_;
  const agenda& plan_;
  const contenders& all_;
  std::size_t settled_ = 0;
  jit::tune_progress step_;
};

}  // namespace echelon::ECHELON_DETAIL
