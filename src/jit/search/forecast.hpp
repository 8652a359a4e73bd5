#pragma once

// A Gaussian process: what the scores of some candidates say of the scores of others.

#include "jit/search/landscape.hpp"

namespace echelon::ECHELON_DETAIL {

/// A row for each trait, with a value for each candidate.
using trait_table = std::vector<std::vector<float>>;

/// How alike the candidate `at` is to each, from 0 to 1. That is also the covariance of the scores.
std::vector<float> likeness_to(std::size_t at, const trait_table& table,
                               std::span<const float> weights);

struct measurement {
  float score;
  /// The variance of its own error.
  float noise = 0.01F;
};

/// Normal quantities, at first of mean 0 and variance 1, of which some are then measured.
class forecast {
 public:
  explicit forecast(std::size_t size) : mean(size, 0), variance(size, 1) {}

  /// Takes in that quantity `at` was measured. `covariance` is what it had with each
  /// before anything was measured.
  void learn(std::size_t at, std::vector<float> covariance, measurement seen);

  std::vector<float> mean;
  std::vector<float> variance;
  /// One for each measurement, which lowered the covariance by its product with itself.
  std::vector<std::vector<float>> rows;
};

/// Moves `weights` a step towards those under which `scores` are the most likely, bearing in mind
/// what the traits were first thought to weigh.
void refit(std::span<float> weights, const std::vector<trait>& traits, const trait_table& table,
           std::span<const measurement> scores);

}  // namespace echelon::ECHELON_DETAIL
