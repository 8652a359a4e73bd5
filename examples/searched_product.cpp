// searched_product [seconds]
//
// A matrix product with thousands of variants. It is tuned for three sizes, each for that many
// seconds, and then launched for other sizes. Each run of the program goes on where the last
// stopped.
#include <chrono>
#include <cstdio>

#include "product_source.embedded.hpp"
#include "products.hpp"
// Last, since it may import.
#include "product_variants.hpp"

namespace {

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
  const multiplier multiply{jit::program(product_source), on_a.data(), on_b.data(), on_c.data()};
  cudaStream_t stream = cudaStreamLegacy;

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
