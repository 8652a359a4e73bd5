// cute_product <CUTLASS's include folder>
//
// Compiles a CuTe kernel, finds it in the cache, and runs it. `./dev cutlass` calls this.
#include <echelon/jit.hpp>

#include "common.hpp"
#include "cute_source.embedded.hpp"

namespace ec = echelon;
namespace jit = echelon::jit;

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: cute_product <CUTLASS's include folder>");
  constexpr std::size_t n = 128;
  constexpr std::size_t depth = 64;
  const auto compile = [&] {
    jit::set_cache_options(jit::get_cache_options());  // as in a new process
    return jit::program(cute_source, {.arch = "compute_80", .include_path = {argv[1]}})
        .kernel<void(const std::int8_t*, const std::int8_t*, float*, int)>(
            "product<cute::half_t, 64>");
  };
  compile();
  const auto builds = jit::get_cache_statistics().builds;
  const auto product = compile();
  if (common::verdict("cached", jit::get_cache_statistics().builds == builds) != 0) return 1;
  if (common::gpu_generation() < 8) return common::no_gpu_in_demo();

  const auto a = common::sample<std::int8_t>(n * depth, 13);
  const auto b = common::sample<std::int8_t>(n * depth, 7);
  const common::device_array<std::int8_t> left(a);
  const common::device_array<std::int8_t> right(b);
  const common::device_array<float> c(n * n);
  ec::launch(nullptr, ec::grid_dims(n / 32, n / 32) & ec::block_dims<128>(), product, left.data(),
             right.data(), c.data(), int{n});
  std::vector<float> expected(n * n);
  for (std::size_t at = 0; at < n * n; ++at) {
    for (std::size_t k = 0; k < depth; ++k)
      expected[at] += static_cast<float>(a[at / n * depth + k] * b[at % n * depth + k]);
  }
  return common::verdict("product", c.to_host() == expected);
} catch (const std::exception& error) {
  return common::failure(error);
}
