#pragma once

// The data that the serving example and its benchmark normalise.

#include <cuda_bf16.h>

#include "common.hpp"
#include "normalized.hpp"

namespace common {

/// Thirty lengths from 512 to 8,168.
inline std::vector<unsigned> served_lengths() {
  std::vector<unsigned> lengths(30);
  for (unsigned at = 0; at < lengths.size(); ++at) lengths[at] = 512 + 264 * at;
  return lengths;
}

/// Room for `rows` rows of any of those.
struct served_rows {
  static constexpr std::size_t longest = 8192;

  unsigned rows;
  std::vector<__nv_bfloat16> values = sample<__nv_bfloat16>(rows * longest, 200);
  std::vector<__nv_bfloat16> gains = sample<__nv_bfloat16>(longest, 7);
  device_array<__nv_bfloat16> in{values}, gain{gains}, out{values.size()};

  /// Whether `out` has the norms of rows of `n`.
  [[nodiscard]] bool are_normalized(unsigned n) const {
    return is_rms_norm<__nv_bfloat16>({values.data(), std::size_t{rows} * n}, {gains.data(), n},
                                      out.to_host());
  }
};

}  // namespace common
