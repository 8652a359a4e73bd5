// stops CASE
//
// A barrier that cannot work ends the kernel with a message, even in a release build. That ends the
// process's use of the GPU, so each case is a run of its own.
#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

namespace ec = echelon;

namespace {

template <class Level>
struct waits {
  __device__ void operator()(auto h) const { h.sync(Level{}); }
};

/// Launches the case's kernel as it should be launched, or wrongly.
void run(std::string_view name, bool rightly, cudaStream_t fresh) {
  const waits<ec::grid_level> grid_waits;
  if (name == "groups") {
    const auto h = ec::grid_dims(1) & ec::block_dims(rightly ? 960 : 961);
    ec::launch(nullptr, h, waits<ec::warps_level<2>>{});
  } else if (name == "grid") {
    const auto h = ec::grid_dims(2) & ec::block_dims(64);
    ec::launch(rightly ? nullptr : fresh, ec::make_config(h, {.cooperative = rightly}), grid_waits);
  } else {
    // On one stream, with a block more than fit: for their threads, or for their shared memory.
    const ec::launch_options options{.cooperative = rightly,
                                     .shared_bytes = name == "full_grid" ? 0U : 40'000U};
    const auto block = ec::block_dims(256);
    const auto fit =
        ec::occupancy(nullptr, ec::make_config(block, options), grid_waits).resident_blocks;
    ec::launch(nullptr, ec::make_config(block & ec::grid_dims(fit + (rightly ? 0 : 1)), options),
               grid_waits);
  }
}

}  // namespace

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
