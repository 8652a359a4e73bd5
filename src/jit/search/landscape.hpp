#pragma once

#include <echelon/jit/candidate_axes.hpp>
#include <span>

namespace echelon::ECHELON_DETAIL {

/// One way in which candidates differ. Those whose values are 1 or more apart differ wholly.
struct trait {
  std::size_t axis;
  /// For each of the axis's distinct values.
  std::vector<float> values;
  /// How much it is thought to matter before anything is timed.
  float weight;
  /// How much faster a candidate is thought to be then, in deviations, for each 1 of its value.
  float hunch;
};

/// What a search knows of its candidates with no time.
class landscape {
 public:
  /// Its candidate `at` is the space's `order[at]`.
  landscape(const space_axes& space, std::span<const std::size_t> order);

  [[nodiscard]] const std::vector<trait>& traits() const { return traits_; }

  /// A row for each trait, with its value for each of `candidates`.
  [[nodiscard]] std::vector<std::vector<float>> values_of(
      std::span<const std::size_t> candidates) const;

  /// For each candidate, in how many axes it differs from the nearest of `others`.
  [[nodiscard]] std::vector<std::uint8_t> steps_from(std::span<const std::size_t> others) const;

 private:
  std::size_t size_;
  /// For each axis that varies, the rank of each candidate's value among the distinct ones.
  std::vector<std::vector<std::uint32_t>> ranks_;
  std::vector<trait> traits_;
};

}  // namespace echelon::ECHELON_DETAIL
