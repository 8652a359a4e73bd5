// A service that meets rows of new lengths. Each length gets code of its own, and no launch waits
// for the compiler.
#include <algorithm>
#include <chrono>
#include <string>

#include "served_rows.hpp"
#include "serving_source.embedded.hpp"

#ifdef ECHELON_IMPORT
import echelon.collectives;
import echelon.jit;
#else
#include <echelon/collectives.hpp>
#include <echelon/jit.hpp>
#endif

#include "kernels/serving.cuh"

namespace ec = echelon;
namespace jit = echelon::jit;

/// One launch for each length. Prints the slowest on the host, and the GPU's time for all.
bool serve_each(const char* phase, const common::served_rows& data, auto normalize) {
  using clock = std::chrono::steady_clock;
  clock::duration slowest{};
  float on_gpu = 0;
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  ec::check(cudaEventCreate(&start));
  ec::check(cudaEventCreate(&end));
  for (const unsigned n : common::served_lengths()) {
    const clock::time_point before = clock::now();
    normalize(n);
    slowest = std::max(slowest, clock::now() - before);
    // This one is timed on the GPU, which the first keeps busy meanwhile.
    ec::check(cudaEventRecord(start, cudaStreamLegacy));
    normalize(n);
    ec::check(cudaEventRecord(end, cudaStreamLegacy));
    ec::check(cudaEventSynchronize(end));
    float milliseconds = 0;
    ec::check(cudaEventElapsedTime(&milliseconds, start, end));
    on_gpu += milliseconds;
  }
  ec::check(cudaEventDestroy(start));
  ec::check(cudaEventDestroy(end));
  std::printf("%s, the slowest launch took %.0f us on the host, and the GPU %.0f us for all.\n",
              phase, std::chrono::duration<double, std::micro>(slowest).count(), 1000.0 * on_gpu);
  return data.are_normalized(common::served_lengths().back());
}

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  // As on a machine that has seen none of the lengths.
  jit::set_cache_options({.enabled = false});
  const common::served_rows data{4096};
  const serving::bf16 *in = data.in.data(), *gain = data.gain.data();
  serving::bf16* out = data.out.data();
  cudaStream_t stream = cudaStreamLegacy;

  // [serve]
  const jit::program program(serving_source,
                             {.pre_include = {"cuda_bf16.h", "echelon/collectives.hpp"}});
  const jit::kernel_template rms =
      program.kernel_template("serving::rms").with_fallback(serving::rms_any_length{});
  const auto h = ec::grid_dims(data.rows) & ec::block_dims<256>();
  const auto normalize = [&](unsigned n) { ec::launch(stream, h, rms(n), in, gain, out, n); };
  // [end]

  ec::prepare(stream, h, serving::rms_any_length{}, in, gain, out, 0U);
  const bool before = serve_each("While it compiles", data, normalize);
  rms.wait();
  const bool after = serve_each("Afterwards", data, normalize);
  const jit::template_statistics counts = rms.statistics();
  std::printf("%d launches ran the fallback, and %d their own code.\n",
              static_cast<int>(counts.fallbacks), static_cast<int>(counts.specialized));
  return common::verdict("serving", before && after && counts.specialized >= 60);
} catch (const std::exception& error) {
  return common::failure(error);
}
