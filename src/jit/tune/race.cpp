#include "jit/tune/race.hpp"

#include <algorithm>
#include <cmath>

namespace echelon::ECHELON_DETAIL {

estimate estimate_of(std::vector<double> times) {
  std::ranges::sort(times);
  const std::size_t last = times.size() - 1;
  const auto count = static_cast<double>(times.size());
  const auto quantile = [&](double part) {
    const double place = part * static_cast<double>(last);
    const auto below = static_cast<std::size_t>(place);
    return std::lerp(times[below], times[std::min(below + 1, last)], place - std::floor(place));
  };
  // How many lie below the true median is binomial, with a deviation of half the root of all.
  const auto outside =
      static_cast<std::size_t>(std::max(0.0, (count - 1.96 * std::sqrt(count) - 1) / 2));
  const double median = quantile(0.5);
  return {median, times[outside], times[last - outside],
          median > 0 ? (quantile(0.75) - quantile(0.25)) / median : 0};
}

std::vector<std::size_t> next_round(const std::vector<std::vector<double>>& times, int repeats) {
  const auto usual = static_cast<std::size_t>(repeats);
  std::vector<std::size_t> next;
  for (std::size_t at = 0; at < times.size(); ++at) {
    if (times[at].size() < std::min<std::size_t>(usual, 3)) next.push_back(at);
  }
  if (!next.empty() || times.empty()) return next;

  std::vector<estimate> all(times.size());
  std::ranges::transform(times, all.begin(), estimate_of);
  const auto leader =
      static_cast<std::size_t>(std::ranges::min_element(all, {}, &estimate::median) - all.begin());
  const estimate& best = all[leader];
  bool is_contested = false;
  for (std::size_t at = 0; at < times.size(); ++at) {
    const estimate& own = all[at];
    // To take the wrong one of two that are both known this well costs nothing.
    const bool is_settled = std::max(own.high, best.high) <= 1.005 * std::min(own.low, best.low);
    const bool is_rival = at != leader && own.overlaps(best) && !is_settled;
    is_contested |= is_rival;
    if (at != leader && (times[at].size() < usual ? own.low <= 1.1 * best.high
                                                  : is_rival && times[at].size() < 8 * usual))
      next.push_back(at);
  }
  if (!next.empty() || times[leader].size() < (is_contested ? 8 * usual : usual))
    next.push_back(leader);
  return next;
}

}  // namespace echelon::ECHELON_DETAIL
