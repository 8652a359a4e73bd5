#pragma once

// The variants of kernels/product_family.cuh, and the launch of one.

#include <algorithm>
#include <tuple>
#include <vector>

#ifdef ECHELON_IMPORT
import echelon.jit;
#else
#include <echelon/jit.hpp>
#endif

namespace ec = echelon;
namespace jit = echelon::jit;

// [space]
/// A block, and then the kernel's template arguments.
using variant = std::tuple<dim3, unsigned, unsigned, unsigned, unsigned, bool, bool, unsigned>;

inline std::vector<variant> all_variants() {
  const std::vector<dim3> blocks{{8, 8},  {16, 4},  {8, 16}, {16, 8},
                                 {32, 4}, {16, 16}, {32, 8}, {32, 16}};
  const std::vector sums{2U, 4U, 8U, 16U};
  const std::vector both{false, true};
  auto space = jit::combinations(blocks, sums, sums, std::vector{8U, 16U, 32U},
                                 std::vector{1U, 2U, 4U}, both, both, std::vector{1U, 2U});
  std::erase_if(space, [](const variant& one) {
    const auto [block, rows, columns, depth, width, padded, ahead, resident] = one;
    const unsigned floats = depth * (block.y * rows + width + block.x * columns);
    return width > std::min(rows, columns) || rows * columns > 128 || floats > 12288;
  });
  return space;
}
// [end]

/// `c = a b`, on a stream or in a recording.
struct multiplier {
  jit::program program;
  const float* a;
  const float* b;
  float* c;

  void operator()(auto& to, unsigned n, const variant& one) const {
    const auto [block, rows, columns, depth, width, padded, ahead, resident] = one;
    const auto h = ec::block_dims(block.x, block.y) &
                   ec::grid_dims(n / (block.x * columns), n / (block.y * rows));
    ec::launch(to, h,
               program.specialize("product", rows, columns, depth, width, padded, ahead, resident),
               a, b, c, n);
  }
};
