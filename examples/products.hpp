#pragma once

// The host's part of the two matrix products: inputs whose product is exact, and its check.

#include <cudaTypedefs.h>

#include "common.hpp"

namespace common {

/// Whether `c` is `a b`, or with `transposed` `a` times the transpose of `b`. Both sides are
/// applied to one vector, which takes n^2 steps and is exact for small integers.
inline bool is_product(const std::vector<float>& a, const std::vector<float>& b,
                       const std::vector<float>& c, std::size_t n, bool transposed = false) {
  const auto apply = [n](const std::vector<float>& matrix, const std::vector<double>& to,
                         bool turn) {
    std::vector<double> result(n);
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < n; ++j)
        result[turn ? j : i] += matrix[i * n + j] * to[turn ? i : j];
    }
    return result;
  };
  std::vector<double> probe = sample<double>(n, 1009);
  for (double& value : probe) ++value;
  return apply(c, probe, false) == apply(a, apply(b, probe, transposed), false);
}

/// Integers from 0 to 4, as the bits of 16-bit floats.
inline std::vector<unsigned short> as_halves(const std::vector<float>& values) {
  const std::vector<unsigned short> bits{0, 0x3c00, 0x4000, 0x4200, 0x4400};
  std::vector<unsigned short> halves;
  halves.reserve(values.size());
  for (const float value : values) halves.push_back(bits.at(static_cast<std::size_t>(value)));
  return halves;
}

/// Describes a square matrix of 16-bit floats to TMA, in swizzled tiles of 128 rows of 64.
inline CUtensorMap tensor_map(const unsigned short* matrix, std::size_t n) {
  void* encode = nullptr;
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault);
  const cuuint64_t extents[] = {n, n};
  const cuuint64_t pitch = n * sizeof *matrix;
  const cuuint32_t tile[] = {64, 128};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map{};
  if (encode == nullptr ||
      reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(encode)(
          &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, const_cast<unsigned short*>(matrix), extents,
          &pitch, tile, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
          CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS) {
    throw std::runtime_error("the driver made no tensor map");
  }
  return map;
}

}  // namespace common
