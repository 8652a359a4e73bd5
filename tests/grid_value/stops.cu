// Misuses that end a kernel, and with it the context. The argument chooses one.
#include <echelon/echelon.hpp>
#include <echelon/grid_value.hpp>
#include <string>

#include "common.hpp"

namespace ec = echelon;
using reducer = ec::grid_reducer<int>;

struct reduces {
  __device__ void operator()(auto h, reducer sum, int* out) const { *out = sum.reduce(h, 1); }
};

struct adds_in_turns {
  __device__ void operator()(auto h, reducer sum, int turns) const {
    for (int turn = 0; turn < turns; ++turn) sum.add(h, 1);
  }
};

struct reads {
  __device__ void operator()(auto h, ec::grid_result<int> sum, int* out) const {
    *out = sum.get(h);
  }
};

struct leaves_early {
  __device__ void operator()(auto h, int* out, reducer sum) const {
    for (const auto t : ec::tiles<1>(h, ec::grid, 100'000)) {
      *out = sum.scan(t, t.indices()).before[0];
      if (t.index(0) >= 0) break;
    }
  }
};

struct keeps_all {
  __device__ void operator()(auto h, long long n, char* out, reducer kept) const {
    for (const auto t : ec::tiles<16, 2>(h, ec::grid, n))
      kept.store_if(t, out, t.indices(), ec::map([](long long) { return true; }, t.indices()));
  }
};

int main(int, char** argv) try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  const std::string name = argv[1];
  const auto h = ec::grid_dims(4) & ec::block_dims<64>();
  const common::device_array<int> out(1);
  ec::grid_value<int> sum;
  if (name == "reduce") {
    // After this, the driver gives the stream's other launches what a cooperative one has.
    ec::launch(nullptr, ec::make_config(h, {.cooperative = true}), reduces{}, sum, out.data());
    ec::launch(nullptr, ec::grid_dims(100'000) & ec::block_dims<64>(), reduces{}, sum, out.data());
  } else if (name == "twice") {
    ec::launch(nullptr, h, adds_in_turns{}, sum, 2);
  } else if (name == "break") {
    ec::launch(nullptr, h, leaves_early{}, out.data(), sum);
  } else if (name == "unwritten") {
    ec::launch(nullptr, h, adds_in_turns{}, sum, 0);
    ec::launch(nullptr, h, reads{}, sum.result(), out.data());
  } else {
    const long long n = (1LL << 31) + 5;
    char* room = nullptr;
    ec::check(cudaMalloc(&room, n));
    ec::launch(nullptr, ec::block_dims<128>() & ec::cover(n).per_thread(32), keeps_all{}, n, room,
               sum);
  }
  return common::verdict("stopped", cudaDeviceSynchronize() == cudaErrorAssert);
} catch (const std::exception& error) {
  return common::failure(error);
}
