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

void run(std::string_view name, bool rightly) {
  if (name == "grid") {
    const auto h = ec::grid_dims(2) & ec::block_dims(64);
    ec::launch(nullptr, ec::make_config(h, {.cooperative = rightly}), waits<ec::grid_level>{});
  } else {
    const auto h = ec::grid_dims(1) & ec::block_dims(rightly ? 960 : 961);
    ec::launch(nullptr, h, waits<ec::warps_level<2>>{});
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: stops CASE");
  if (common::gpu_generation() == 0) return common::no_gpu();
  run(argv[1], true);
  ec::check(cudaDeviceSynchronize());
  run(argv[1], false);
  return common::verdict(argv[1], cudaDeviceSynchronize() == cudaErrorAssert);
} catch (const std::exception& error) {
  return common::failure(error);
}
