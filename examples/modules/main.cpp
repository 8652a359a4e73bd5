// Five files of kernels over a library of device code that uses CUB and Thrust. They import it
// under clang, and include it under nvcc.
#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <span>

#include "../common.hpp"
#include "kernels/rows.hpp"

namespace {

using row = std::span<const float>;

double below(row values, std::size_t i) {
  return static_cast<double>(std::ranges::count_if(values, [&](float x) { return x < values[i]; }));
}

double cumulated(row values, std::size_t i) {
  const row so_far = values.first(i + 1);
  return std::accumulate(so_far.begin(), so_far.end(), 0.0);
}

double centered(row values, std::size_t i) {
  return values[i] - cumulated(values, row_length - 1) / row_length;
}

double in_order(row values, std::size_t i) {
  std::vector<float> copy(values.begin(), values.end());
  std::ranges::sort(copy);
  return copy[i];
}

double third_harmonic(row values, std::size_t) {
  std::complex<double> sum;
  for (double step = 0; const double value : values) {
    sum += value * std::polar(1.0, -6 * std::numbers::pi * step++ / row_length);
  }
  return std::abs(sum);
}

bool agrees(decltype(sort)* kernel, decltype(below)* expected) {
  constexpr int rows = 3;
  const std::vector<float> values = common::sample<float>(std::size_t{rows} * row_length, 100);
  const common::device_array<float> in(values);
  const common::device_array<float> out(values.size());
  kernel(in.data(), out.data(), rows);
  const std::vector<float> results = out.to_host();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t column = i % row_length;
    const double error = results[i] - expected(row(values).subspan(i - column, row_length), column);
    if (!(std::abs(error) < 0.05)) return false;
  }
  return true;
}

}  // namespace

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  return common::verdict("row statistics", agrees(center, centered) &&
                                               agrees(cumulate, cumulated) && agrees(rank, below) &&
                                               agrees(sort, in_order) &&
                                               agrees(harmonic, third_harmonic));
} catch (const std::exception& error) {
  return common::failure(error);
}
