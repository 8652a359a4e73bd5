#pragma once

#include <cmath>
#include <span>
#include <vector>

namespace common {

/// Whether `got` is the layer norm of each row of `in`. A row is as long as `gain`.
inline bool is_layer_norm(const std::vector<float>& in, const std::vector<float>& gain,
                          const std::vector<float>& bias, const std::vector<float>& got) {
  const std::size_t columns = gain.size();
  for (std::size_t start = 0; start < in.size(); start += columns) {
    const float* x = &in[start];
    double mean = 0;
    double variance = 0;
    for (std::size_t i = 0; i < columns; ++i) mean += x[i] / static_cast<double>(columns);
    for (std::size_t i = 0; i < columns; ++i)
      variance += (x[i] - mean) * (x[i] - mean) / static_cast<double>(columns);
    const double deviation = std::sqrt(variance + 1e-5);
    for (std::size_t i = 0; i < columns; ++i) {
      const double expected = (x[i] - mean) / deviation * gain[i] + bias[i];
      if (!(std::abs(got[start + i] - expected) < 1e-3)) return false;
    }
  }
  return true;
}

/// The same for the RMS norm of values that are not negative, in 8 bits of precision.
template <class T>
bool is_rms_norm(std::span<const T> in, std::span<const T> gain, const std::vector<T>& got) {
  const std::size_t n = gain.size();
  for (std::size_t row = 0; row < in.size(); row += n) {
    float squares = 0;
    for (std::size_t i = row; i < row + n; ++i) squares += float(in[i]) * float(in[i]);
    const float scale = 1 / std::sqrt(squares / float(n) + 1e-5F);
    for (std::size_t i = 0; i < n; ++i) {
      const float expected = float(in[row + i]) * scale * float(gain[i]);
      if (!(std::abs(float(got[row + i]) - expected) <= expected / 128)) return false;
    }
  }
  return true;
}

}  // namespace common
