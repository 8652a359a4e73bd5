// What runs at once on a real device, against what echelon says will.
#include "support/green_stream.hpp"
#include "support/test.hpp"

namespace {

/// `counts` are the blocks that are running, and the most that were.
__global__ void linger(unsigned* counts) {
  if (threadIdx.x == 0) atomicMax(&counts[1], atomicAdd(&counts[0], 1) + 1);
  for (const long long start = clock64(); clock64() - start < 2'000'000;) {
  }
  __syncthreads();
  if (threadIdx.x == 0) atomicSub(&counts[0], 1);
}

/// Whether the grid of `fill_device` is all that is resident of one three times as large.
template <class Levels>
bool fills(cudaStream_t stream, Levels levels, const ec::launch_options& options) {
  const device_array<unsigned> counts(2);
  const auto full =
      ec::fill_device(stream, ec::make_config(levels, options), linger, counts.data());
  const auto over = levels & ec::grid_dims(3 * full.hierarchy.count(ec::cluster));
  ec::launch(stream, ec::make_config(over, options), linger, counts.data());
  ec::check(cudaStreamSynchronize(stream));
  UNSCOPED_INFO(ec::to_string(full) << " had " << counts.to_host()[1] << " blocks resident");
  return counts.to_host()[1] == full.hierarchy.count(ec::block);
}

__global__ void many_barriers() { asm volatile("bar.sync 15;"); }

__global__ void produce(int* value, int next) {
  ec::launch_dependents();
  for (const long long start = clock64(); clock64() - start < 300'000;) {
  }
  *value = next;
}

struct consume {
  __device__ void operator()(auto, const int* produced, int* __restrict__ mean, int n) const {
    int sum = 0;
    for (int i = 0; i < n; ++i) {
      ec::wait_for_dependency();
      sum += *produced;
    }
    *mean = sum / n;
  }
};

}  // namespace

TEST_CASE("fill_device gives the blocks that are resident with a carve-out", "[gpu]") {
  need_gpu(9);
  if (common::gpu_generation() != 9) SKIP("on this device the count is a lower bound");
  for (const int percent : {0, 10, 25, 60, 100}) {
    for (const std::size_t bytes : {1000U, 16384U, 40'000U}) {
      const ec::launch_options options{.shared_bytes = bytes, .shared_carveout = percent};
      CHECK(fills(nullptr, ec::block_dims<128>(), options));
      CHECK(fills(nullptr, ec::block_dims<128>() & ec::cluster_dims<4>(), options));
    }
  }
}

TEST_CASE("a cooperative grid with a carve-out runs, and one more block is refused", "[gpu]") {
  need_gpu(7);
  const device_array<unsigned> counts(2);
  const auto block = ec::block_dims<128>();
  const ec::launch_options options{
      .cooperative = true, .shared_bytes = 16384, .shared_carveout = 0};
  const auto full =
      ec::fill_device(nullptr, ec::make_config(block, options), linger, counts.data());
  const auto over = block & ec::grid_dims(full.hierarchy.count(ec::block) + 1);
  ec::launch(nullptr, full, linger, counts.data());
  CHECK_THROWS_AS(ec::launch(nullptr, ec::make_config(over, options), linger, counts.data()),
                  ec::launch_error);
  CHECK(counts.to_host()[1] == full.hierarchy.count(ec::block));
}

TEST_CASE("fill_device gives a green context's blocks", "[gpu]") {
  need_gpu(9);
  const green_stream green;
  CUstream stream = green.get();

  const auto block = ec::block_dims<256>();
  CHECK(ec::occupancy(stream, block, linger, nullptr).multiprocessors == 16);
  CHECK(fills(stream, block, {}));
  CHECK(fills(stream, block & ec::cluster_dims<2>(), {}));
  CHECK(fills(nullptr, block, {}));
}

TEST_CASE("a kernel that is limited by its barriers says so", "[gpu]") {
  need_gpu(9);
  CHECK(ec::occupancy(nullptr, ec::block_dims<32>(), many_barriers).limited_by ==
        ec::occupancy_limit::barriers);
}

TEST_CASE("a load through a plain pointer stays after wait_for_dependency", "[gpu]") {
  need_gpu(9);
  const device_array<int> cells(2);
  const auto one = ec::grid_dims(1) & ec::block_dims<1>();
  for (int next = 1; next < 20; ++next) {
    ec::launch(cudaStreamPerThread, one, produce, cells.data(), next);
    ec::launch(cudaStreamPerThread, ec::make_config(one, {.programmatic_dependency = true}),
               consume{}, cells.data(), cells.data() + 1, 3);
    CHECK(cells.to_host()[1] == next);
  }
}
