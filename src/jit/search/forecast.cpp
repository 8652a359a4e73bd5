#include "jit/search/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace echelon::ECHELON_DETAIL {
namespace {

float trait_difference(float one, float other) {
  const float apart = std::abs(one - other);
  return apart < 1 ? apart : 1;
}

void add_multiple(std::span<float> to, float factor, const float* row) {
  for (std::size_t at = 0; at < to.size(); ++at) to[at] += factor * row[at];
}

}  // namespace

std::vector<float> likeness_to(std::size_t at, const trait_table& table,
                               std::span<const float> weights) {
  std::vector<float> all(table.front().size());
  for (std::size_t which = 0; which < table.size(); ++which) {
    std::ranges::transform(
        all, table[which], all.begin(),
        [weight = weights[which], own = table[which][at]](float sum, float other) {
          return sum + weight * trait_difference(own, other);
        });
  }
  for (float& each : all) each = std::exp(-each);
  return all;
}

void forecast::learn(std::size_t at, std::vector<float> covariance, measurement seen) {
  for (const std::vector<float>& row : rows) add_multiple(covariance, -row[at], row.data());
  const float scale = 1 / std::sqrt(std::max(variance[at], 0.F) + seen.noise);
  for (float& each : covariance) each *= scale;
  add_multiple(mean, (seen.score - mean[at]) * scale, covariance.data());
  std::ranges::transform(variance, covariance, variance.begin(),
                         [](float was, float part) { return std::max(was - part * part, 0.F); });
  rows.push_back(std::move(covariance));
}

void refit(std::span<float> weights, const std::vector<trait>& traits, const trait_table& table,
           std::span<const measurement> scores) {
  // With the identity beside the covariance K, the second half of the mean becomes K^-1 scores, and
  // the second halves of the rows become a factor of K^-1.
  const std::size_t count = scores.size();
  forecast solved(2 * count);
  std::vector<std::vector<float>> alike;
  for (std::size_t at = 0; at < count; ++at) {
    std::vector<float> row = alike.emplace_back(likeness_to(at, table, weights));
    row.resize(2 * count);
    row[count + at] = 1;
    solved.learn(at, std::move(row), scores[at]);
  }

  // A pair adds (K^-1 - a a')[i, j] K[i, j] times its difference to the slope of the likelihood's
  // logarithm, where a is that mean.
  std::vector<std::vector<float>> slopes(weights.size(), std::vector<float>(count));
  for (std::size_t at = 1; at < count; ++at) {
    std::vector<float> pull(at);
    add_multiple(pull, -solved.mean[count + at], &solved.mean[count]);
    for (const std::vector<float>& row : std::span(solved.rows).subspan(at))
      add_multiple(pull, row[count + at], &row[count]);
    std::ranges::transform(pull, alike[at], pull.begin(), std::multiplies());
    for (std::size_t which = 0; which < weights.size(); ++which) {
      const float own = table[which][at];
      for (std::size_t other = 0; other < at; ++other)
        slopes[which][other] += pull[other] * trait_difference(own, table[which][other]);
    }
  }
  for (std::size_t which = 0; which < weights.size(); ++which) {
    // By the weight's logarithm, which is thought to be normal.
    const float slope = weights[which] * std::reduce(slopes[which].begin(), slopes[which].end()) -
                        std::log(weights[which] / traits[which].weight);
    weights[which] *= std::exp(0.4F * slope / (std::abs(slope) + 1));
  }
}

}  // namespace echelon::ECHELON_DETAIL
