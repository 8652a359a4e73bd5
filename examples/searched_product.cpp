// searched_product [seconds]
//
// A matrix product with thousands of variants. It is tuned for three sizes, each for that many
// seconds, and then launched for other sizes. Each run of the program goes on where the last
// stopped.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <tuple>

#include "product_source.embedded.hpp"
#include "products.hpp"

#ifdef ECHELON_IMPORT
import echelon.jit;
#else
#include <echelon/jit.hpp>
#endif

namespace ec = echelon;
namespace jit = echelon::jit;

namespace {

// [space]
/// A block, and then the kernel's template arguments.
using variant = std::tuple<dim3, unsigned, unsigned, unsigned, unsigned, bool, bool, unsigned>;

std::vector<variant> all_variants() {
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

int compile_only(const jit::program& program, std::size_t count) {
  const float* in = nullptr;
  float* out = nullptr;
  const jit::object_code code = program.specialize("product", 8, 8, 16, 4, true, true, 2)
                                    .compile(ec::block_dims(16, 16), in, in, out, 0);
  std::printf("One of the product's %zu variants is %zu bytes of code.\n", count,
              code.bytes().size());
  return common::no_gpu();
}

}  // namespace

int main(int argc, char** argv) try {
  char* end = nullptr;
  const std::chrono::duration<double> budget(argc > 1 ? std::strtod(argv[1], &end) : 5);
  if (argc > 2 || (end != nullptr && *end != '\0'))
    throw std::invalid_argument("usage: searched_product [seconds]");
  const std::vector<variant> space = all_variants();
  if (common::gpu_generation() == 0)
    return compile_only(jit::program(product_source, {.arch = "sm_90"}), space.size());

  constexpr std::size_t most = std::size_t{3072} * 3072;
  const auto a = common::sample<float>(most, 5);
  const auto b = common::sample<float>(most, 3);
  const common::device_array<float> on_a(a);
  const common::device_array<float> on_b(b);
  const common::device_array<float> on_c(most);
  const float* left = on_a.data();
  const float* right = on_b.data();
  cudaStream_t stream = cudaStreamLegacy;

  const jit::program program(product_source);
  const auto multiply = [&](auto& to, unsigned n, const variant& one) {
    const auto [block, rows, columns, depth, width, padded, ahead, resident] = one;
    const auto h = ec::block_dims(block.x, block.y) &
                   ec::grid_dims(n / (block.x * columns), n / (block.y * rows));
    ec::launch(to, h,
               program.specialize("product", rows, columns, depth, width, padded, ahead, resident),
               left, right, on_c.data(), n);
  };

  // [tune]
  for (const unsigned n : {512U, 1024U, 2048U}) {
    const auto run = [&](auto& to, const variant& one) { multiply(to, n, one); };
    const auto tuned =
        jit::tune(stream, "product", space, run,
                  {.progress = jit::terminal_progress(), .budget = budget, .problem = {n}});
    std::printf("For %u:\n%s\n", n, tuned.table().c_str());
  }
  // [end]

  bool is_right = true;
  // [winners]
  const jit::winners best(stream, "product", space);
  for (const unsigned n : {512U, 1088U, 3072U}) {
    const auto fits = [&](dim3 block, unsigned rows, unsigned columns, auto...) {
      return n % (block.y * rows) == 0 && n % (block.x * columns) == 0;
    };
    const variant usual{dim3(16, 16), 4, 4, 16, 4, true, true, 2};
    multiply(stream, n, best.nearest({n}, fits).value_or(usual));
    is_right = is_right && common::is_product(a, b, on_c.to_host(), n);
  }
  // [end]
  return common::verdict("searched_product", is_right);
} catch (const std::exception& error) {
  return common::failure(error);
}
