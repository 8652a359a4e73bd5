#pragma once

// Which candidates need more runs, as pure functions of the times so far.

#include <echelon/linkage.hpp>
#include <vector>

namespace echelon::ECHELON_DETAIL {

/// What a candidate's times say.
struct estimate {
  double median = 0;
  /// The true median lies between these with a confidence of 95%, or less from under six times.
  double low = 0;
  double high = 0;
  /// The range of the middle half, over the median.
  double spread = 0;

  [[nodiscard]] bool overlaps(const estimate& other) const {
    return low <= other.high && other.low <= high;
  }
};

/// There is at least one.
estimate estimate_of(std::vector<double> times);

/// The places in `times` of those to run next. None when the race is over. After three runs, one
/// that is clearly a tenth slower than the leader is left out. After `repeats`, only those go on
/// that cannot be told from it, for up to eight times as many.
std::vector<std::size_t> next_round(const std::vector<std::vector<double>>& times, int repeats);

}  // namespace echelon::ECHELON_DETAIL
