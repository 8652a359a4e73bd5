#pragma once

// What the two forms of a kernel and the host's check agree on.

namespace problems {

constexpr int radius = 4;
constexpr int column = 8;

__host__ __device__ constexpr float weight(int dx, int dy) {
  return static_cast<float>(2 + (3 * dx + 5 * dy) % 7);
}

/// The taps of a filter: 3 KB.
struct table {
  float weights[768];
  int count;
};

}  // namespace problems
