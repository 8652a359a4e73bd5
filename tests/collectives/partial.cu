// partial CASE
//
// A debug build stops a collective that only some threads reach, and names it. That ends the
// process's use of the GPU, so each case is a run of its own.
#undef NDEBUG
#include <echelon/collectives.hpp>
#include <echelon/echelon.hpp>

#include "common.hpp"

namespace ec = echelon;

namespace {

enum class then : unsigned char { ends, waits, sums };

template <class Level, then Next>
struct in_stride {
  __device__ void operator()(auto h, int missing, int* out) const {
    int sum = 0;
    for (const int i : h.stride(2 * h.template count_as<int>(ec::thread, Level{}) - missing,
                                ec::thread, Level{})) {
#line 1000
      sum += ec::reduce(h, Level{}, i);
    }
    if constexpr (Next == then::waits) h.sync(ec::block);
    if constexpr (Next == then::sums) sum = ec::inclusive_scan(h, Level{}, sum);
    *out = sum;
  }
};

struct with_tile {
  __device__ void operator()(auto h, int missing, int* out) const {
    if (h.rank(ec::thread, ec::block) < static_cast<unsigned>(missing)) return;
    const auto t = ec::tile<1>(h, ec::block, 1);
#line 1000
    *out = ec::reduce(t, t.load(out), ec::maximum{});
  }
};

/// With `wrongly`, some threads miss the last turn.
void run(std::string_view name, int wrongly, int* out) {
  const auto h = ec::grid_dims(1) & ec::cluster_dims<2>() & ec::block_dims<256>();
  const auto when = [&](std::string_view own, auto kernel, int missing) {
    if (name == own) ec::launch(nullptr, h, kernel, missing * wrongly, out);
  };
  when("lanes", in_stride<ec::lanes_level<8>, then::waits>{}, 3);
  when("warp", in_stride<ec::warp_level, then::ends>{}, 1);
  when("warps", in_stride<ec::warpgroup_level, then::sums>{}, 32);
  when("ended_warps", in_stride<ec::block_level, then::ends>{}, 64);
  when("waiting_warps", in_stride<ec::block_level, then::waits>{}, 64);
  when("waiting_lanes", in_stride<ec::block_level, then::waits>{}, 5);
  when("cluster", in_stride<ec::cluster_level, then::sums>{}, 256);
  when("tile", with_tile{}, 32);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: partial CASE");
  if (common::gpu_generation() < 9) return common::no_gpu();
  const common::device_array<int> out(1);
  run(argv[1], 0, out.data());
  ec::check(cudaDeviceSynchronize());
  run(argv[1], 1, out.data());
  return common::verdict(argv[1], cudaDeviceSynchronize() == cudaErrorAssert);
} catch (const std::exception& error) {
  return common::failure(error);
}
