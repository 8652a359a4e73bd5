// stops CASE
//
// A barrier that cannot work, or a number that only the kernel can check, ends the kernel with a
// message, even in a release build. That ends the process's use of the GPU, so each case is a run
// of its own.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wconversion"  // one launch narrows on purpose
#endif

#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

namespace ec = echelon;

namespace {

enum wide : std::int64_t { fits = 5, too_wide = (1LL << 32) + 5 };

struct waits {
  __device__ void operator()(auto h) const { h.sync(ec::grid); }
};

}  // namespace

/// Launches the case's kernel as it should be launched, or wrongly.
void run(std::string_view name, bool rightly, cudaStream_t fresh) {
  const ec::launch_options options{.cooperative = rightly};
  const auto block = ec::block_dims(256);
  if (name == "number") {
    const auto sleeps = [] __device__(auto, auto, unsigned n) { __nanosleep(n); };
    ec::launch(nullptr, ec::grid_dims(1) & block, sleeps, 0, rightly ? fits : too_wide);
  } else if (name == "grid") {
    ec::launch(rightly ? nullptr : fresh, ec::make_config(ec::grid_dims(2) & block, options),
               waits{});
  } else {
    // On one stream, with a block more than fit.
    const int fit = ec::occupancy(nullptr, block, waits{}).resident_blocks;
    ec::launch(nullptr, ec::make_config(block & ec::grid_dims(fit + (rightly ? 0 : 1)), options),
               waits{});
  }
}

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: stops CASE");
  if (common::gpu_generation() == 0) return common::no_gpu();
  cudaStream_t fresh = nullptr;
  ec::check(cudaStreamCreate(&fresh));
  run(argv[1], true, fresh);
  ec::check(cudaDeviceSynchronize());
  run(argv[1], false, fresh);
  return common::verdict(argv[1], cudaDeviceSynchronize() == cudaErrorAssert);
} catch (const std::exception& error) {
  return common::failure(error);
}
