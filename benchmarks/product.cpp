// bench_product FOLDER
//
// How near 15 s of searching get to the best of the example's matrix products. It then tries every
// one, and writes their times to FOLDER as spaces that bench_search reads.
#include <array>
#include <chrono>
#include <cstdio>

#include "common.hpp"
#include "jit/support/files.hpp"
#include "product_source.embedded.hpp"
#include "product_variants.hpp"
#include "support/text.hpp"

namespace {

using namespace std::chrono_literals;
namespace detail = echelon::detail;

constexpr std::array sizes{512U, 1024U, 2048U};

/// With no code, no times and no worker.
void start_cold(const std::filesystem::path& cache) {
  jit::set_cache_options({.directory = cache, .max_bytes = std::uint64_t{8} << 30U});
  const int workers = jit::get_workers();
  jit::set_workers(0);
  jit::set_workers(workers);
}

std::string as_recorded_space(const jit::tuning<variant>& all) {
  std::string text = "x,y,rows,columns,depth,width,padded,ahead,resident,milliseconds\n";
  const auto add = [&](const variant& one, const std::string& time) {
    const auto line = [&](dim3 block, auto... rest) {
      return detail::concat(block.x, ',', block.y, ',', detail::concat(+rest, ',')..., time, '\n');
    };
    text += std::apply(line, one);
  };
  for (const auto& row : all.ranked) add(row.candidate, detail::concat(row.milliseconds));
  for (const auto& row : all.failed) add(row.candidate, "");
  return text;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: bench_product FOLDER");
  if (common::gpu_generation() == 0) return common::no_gpu();
  const std::filesystem::path folder = argv[1];
  std::filesystem::create_directories(folder);
  const std::size_t most = std::size_t{sizes.back()} * sizes.back();
  const common::device_array<float> a(common::sample<float>(most, 5));
  const common::device_array<float> b(common::sample<float>(most, 3));
  const common::device_array<float> c(most);
  const auto tune = [&](unsigned n, const std::vector<variant>& space,
                        const jit::tune_options& options) {
    const multiplier multiply{jit::program(product_source), a.data(), b.data(), c.data()};
    const auto run = [&](auto& to, const variant& one) { multiply(to, n, one); };
    return jit::tune(cudaStreamPerThread, "product", space, run, options);
  };

  const std::vector<variant> space = all_variants();
  const detail::scratch_folder caches;
  std::vector<jit::tuning<variant>> searched;
  for (const unsigned n : sizes) {
    start_cold(caches.path / std::to_string(n));
    searched.push_back(tune(n, space, {.budget = 15s}));
  }
  std::printf("%d workers\n    n  Tried in 15 s  All, in s  Best, in ms  Found over best\n",
              jit::get_workers());
  for (std::size_t at = 0; at < sizes.size(); ++at) {
    const unsigned n = sizes.at(at);
    const auto start = std::chrono::steady_clock::now();
    const auto all = tune(n, space, {.remember = false});
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    detail::replace_file(folder / detail::concat("product-", n, ".csv"), as_recorded_space(all));

    // Of thousands, the best time is also the luckiest, so both winners are timed anew.
    const auto pair =
        tune(n, {all.best(), searched[at].best()}, {.remember = false, .repeats = 201});
    const bool is_found_first = pair.ranked[0].label != all.ranked[0].label;
    const double best = pair.ranked[is_found_first ? 1 : 0].milliseconds;
    std::printf("%5u %14zu %10.0f %12.4f %16.3f\n", n, space.size() - searched[at].untried.size(),
                took.count(), best, pair.ranked[is_found_first ? 0 : 1].milliseconds / best);
    std::fflush(stdout);
  }
} catch (const std::exception& error) {
  return common::failure(error);
}
