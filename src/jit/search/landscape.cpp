#include "jit/search/landscape.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <set>

namespace echelon::ECHELON_DETAIL {
namespace {

/// NaN has no place in an order.
double sortable(double value) {
  return std::isnan(value) ? std::numeric_limits<double>::infinity() : value;
}

bool is_count(double value) { return value >= 1 && value < 1e15 && value == std::floor(value); }

/// `levels` are the axis's distinct values, in order.
void add_traits(std::vector<trait>& all, std::size_t axis, bool is_ordered,
                const std::vector<double>& levels) {
  const auto add = [&](float weight, float hunch, auto value_of) {
    trait made{axis, {}, weight, hunch};
    for (std::size_t rank = 0; rank < levels.size(); ++rank)
      made.values.push_back(static_cast<float>(value_of(static_cast<double>(rank), levels[rank])));
    if (std::ranges::min(made.values) < std::ranges::max(made.values))
      all.push_back(std::move(made));
  };
  // Even neighbours differ, since each value gives other code.
  add(is_ordered ? 0.15F : 0.45F, 0, [](double rank, double) { return rank; });
  if (!is_ordered) return;

  // A switch that is on tends to pay. Less surely, so do more work for a thread and wider accesses.
  const auto last = static_cast<double>(levels.size() - 1);
  add(0.4F, last == 1 ? 0.3F : 0.1F, [&](double rank, double) { return rank / last / 0.6; });

  // Warps, banks and cache lines come in powers of two, and so do the good sizes. Where all sizes
  // are such, their order has said it all.
  const auto is_power = [](double level) {
    return std::has_single_bit(static_cast<std::uint64_t>(level));
  };
  if (!std::ranges::all_of(levels, is_count) || levels.back() < 32 ||
      std::ranges::all_of(levels, is_power))
    return;
  add(0.25F, 0.8F, [](double, double level) {
    return std::countr_zero(static_cast<std::uint64_t>(level)) / 4.0;
  });
}

}  // namespace

landscape::landscape(const space_axes& space, std::span<const std::size_t> order)
    : size_(space.size) {
  for (const space_axis& axis : space.axes) {
    std::set<double> distinct;
    for (const double value : axis.values) distinct.insert(sortable(value));
    if (distinct.size() < 2) continue;
    const std::vector<double> levels(distinct.begin(), distinct.end());
    add_traits(traits_, ranks_.size(), axis.is_ordered, levels);
    std::vector<std::uint32_t> ranks(size_);
    std::ranges::transform(axis.values, ranks.begin(), [&](double value) {
      return static_cast<std::uint32_t>(std::ranges::lower_bound(levels, sortable(value)) -
                                        levels.begin());
    });
    std::ranges::transform(order, ranks_.emplace_back(size_).begin(),
                           [&](std::size_t place) { return ranks[place]; });
  }
}

std::vector<std::vector<float>> landscape::values_of(
    std::span<const std::size_t> candidates) const {
  std::vector<std::vector<float>> rows;
  for (const trait& each : traits_) {
    std::ranges::transform(candidates, rows.emplace_back(candidates.size()).begin(),
                           [&](std::size_t at) { return each.values[ranks_[each.axis][at]]; });
  }
  return rows;
}

std::vector<std::uint8_t> landscape::steps_from(std::span<const std::size_t> others) const {
  std::vector<std::uint8_t> least(size_, UINT8_MAX);
  // In pieces that stay in the cache from one of `others` to the next.
  constexpr std::size_t piece = 1024;
  for (std::size_t first = 0; first < size_; first += piece) {
    const std::size_t count = std::min(piece, size_ - first);
    for (const std::size_t other : others) {
      std::uint32_t steps[piece]{};
      for (const std::vector<std::uint32_t>& ranks : ranks_) {
        const std::uint32_t own = ranks[other];
        for (std::size_t at = 0; at < count; ++at) steps[at] += ranks[first + at] != own ? 1U : 0U;
      }
      std::transform(steps, steps + count, &least[first], &least[first],
                     [](std::uint32_t now, std::uint32_t before) {
                       return static_cast<std::uint8_t>(std::min(now, before));
                     });
    }
  }
  return least;
}

}  // namespace echelon::ECHELON_DETAIL
