// Launches at and past the limits of a real kernel on a real device.
#include <catch2/generators/catch_generators.hpp>

#include "launch/other_builds.hpp"
#include "support/test.hpp"

namespace {

__global__ void count_blocks(unsigned* total) {
  if (threadIdx.x == 0) atomicAdd(total, 1);
}

__global__ void __launch_bounds__(128) bounded() {}

struct hungry {
  template <class H>
  __device__ void operator()(H, volatile float* data) const {
    float held[120];
#pragma unroll
    for (int i = 0; i < 120; ++i) held[i] = data[i];
#pragma unroll
    for (int i = 0; i < 120; ++i) data[i] = held[119 - i];
  }
};

constexpr auto one = ec::grid_dims<1>();

}  // namespace

TEST_CASE("grids at the limits launch, and the stream outlives a refusal", "[gpu]") {
  need_gpu();
  const device_array<unsigned> total(1);
  const auto launch = [&](dim3 grid, int threads) {
    ec::launch(nullptr, ec::grid_dims(grid) & ec::block_dims(threads), count_blocks, total.data());
  };
  CHECK_THROWS_WITH(launch({1}, 1500), says("count_blocks", "1500", "1024"));
  CHECK_THROWS_WITH(launch({1}, 0), says("is 0"));
  CHECK_THROWS_WITH(launch({1, 65536}, 1), says("65536", "65535"));
  launch({1, 65535}, 1);
  launch({65536}, 1);
  launch({0}, 1);
  CHECK(total.to_host()[0] == 65535 + 65536);
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE("a kernel's own thread limit is reported, and a static block avoids it", "[gpu]") {
  need_gpu();
  const device_array<float> data(120);
  CHECK_THROWS_WITH(ec::launch(nullptr, one & ec::block_dims(256), bounded),
                    says("bounded", "launch bounds", "at most 128"));
  CHECK_THROWS_WITH(ec::launch(nullptr, one & ec::block_dims(1024), hungry{}, data.data()),
                    says("cannot launch hungry: ", "1024 threads", "registers", "65536"));
  CHECK(ec::occupancy(nullptr, ec::block_dims(128), hungry{}, data.data()).limited_by ==
        ec::occupancy_limit::registers);
  ec::launch(nullptr, one & ec::block_dims<1024>(), hungry{}, data.data());
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
}

TEST_CASE("occupancy agrees with the runtime", "[gpu]") {
  need_gpu();
  for (const std::size_t bytes : {0U, 40'000U}) {
    int expected = 0;
    ec::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&expected, count_blocks, 256, bytes));
    const auto report =
        ec::occupancy(nullptr, ec::make_config(ec::block_dims<256>(), {.shared_bytes = bytes}),
                      count_blocks, nullptr);
    CHECK(report.blocks_per_multiprocessor == expected);
    CHECK(report.resident_blocks == expected * report.multiprocessors);
    CHECK(report.limited_by ==
          (bytes == 0 ? ec::occupancy_limit::threads : ec::occupancy_limit::shared_memory));
  }
}

TEST_CASE("a cooperative grid fills the device, and one more is refused", "[gpu]") {
  const auto fill = [](auto levels) {
    const device_array<unsigned> total(1);
    const auto full = ec::fill_device(nullptr, ec::make_config(levels, {.cooperative = true}),
                                      count_blocks, total.data());
    ec::launch(nullptr, full, count_blocks, total.data());
    const auto blocks = full.hierarchy.count(ec::block);
    const auto over = levels & ec::grid_dims(full.hierarchy.count(ec::cluster) + 1);
    CHECK_THROWS_WITH(
        ec::launch(nullptr, ec::make_config(over, full.options), count_blocks, total.data()),
        says(std::to_string(over.count(ec::block)) + " blocks", "holds " + std::to_string(blocks)));
    CHECK(total.to_host()[0] == blocks);
  };
  need_gpu(9);
  fill(ec::block_dims<512>());
  fill(ec::block_dims<512>() & ec::cluster_dims<4>());
}

TEST_CASE("a cluster of 16 is opted in, and a larger one is refused", "[gpu]") {
  need_gpu(9);
  const device_array<unsigned> total(1);
  const auto launch = [&](int blocks) {
    ec::launch(nullptr, one & ec::cluster_dims(blocks) & ec::block_dims<32>(), count_blocks,
               total.data());
  };
  try {
    launch(16);
    CHECK(total.to_host()[0] == 16);
  } catch (const ec::launch_error& error) {
    CHECK_THAT(error.what(), says("16 blocks", "fits at most"));
  }
  CHECK_THROWS_WITH(launch(32), says("32 blocks", "fits at most"));
}

#ifdef __NVCC__  // clang accepts __cluster_dims__, and leaves it out of the PTX
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
__global__ void in_pairs() {}
#else
__global__ void __cluster_dims__(2, 1, 1) in_pairs() {}
#endif

TEST_CASE("a cluster level must agree with __cluster_dims__, cold and warm", "[gpu]") {
  need_gpu(9);
  for (int warm = 0; warm < 2; ++warm) {
    CHECK_THROWS_WITH(
        ec::launch(nullptr, one & ec::cluster_dims<4>() & ec::block_dims<1>(), in_pairs),
        says("in_pairs", "4x1x1", "2x1x1"));
    ec::launch(nullptr, one & ec::cluster_dims<2>() & ec::block_dims<1>(), in_pairs);
    ec::launch(nullptr, ec::grid_dims<4>() & ec::block_dims<1>(), in_pairs);
  }
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
}
#endif

#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ >= 13
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
#define BLOCK_SIZE(...)
#else
#define BLOCK_SIZE(...) __block_size__(__VA_ARGS__)
#endif

BLOCK_SIZE((64, 1, 1), (2, 1, 1)) __global__ void declared_pairs(unsigned* total) {
  atomicAdd(total, 1);
}
BLOCK_SIZE((64, 1, 1)) __global__ void declared_block(unsigned* total) { atomicAdd(total, 1); }

TEST_CASE("a kernel with __block_size__ runs the hierarchy's threads, or is refused", "[gpu]") {
  need_gpu(9);
  ec::graph step;
  const bool in_graph = GENERATE(false, true);
  const auto threads = [&](auto kernel, auto h) {
    const device_array<unsigned> total(1);
    const auto launch = [&](const auto& to) { ec::launch(to, h, kernel, total.data()); };
    in_graph ? step.run(nullptr, launch) : launch(nullptr);
    return total.to_host()[0];
  };
  const auto block = ec::block_dims<64>();
  for (auto* kernel : {declared_pairs, declared_block, declared_pairs}) {
    CHECK(threads(kernel, ec::grid_dims(8) & block) == 512);
    for (const int wrong : {1, 32})
      CHECK_THROWS_WITH(threads(kernel, ec::grid_dims(8) & ec::block_dims(wrong)),
                        says("__block_size__"));
    const auto full =
        ec::fill_device(nullptr, ec::make_config(block, {.cooperative = true}), kernel, nullptr);
    CHECK(threads(kernel, full) == full.hierarchy.count());
  }
  CHECK(threads(declared_pairs, ec::grid_dims(4) & ec::cluster_dims<2>() & block) == 512);
}
#endif

TEST_CASE("code built below sm_90 takes no cluster, and stays in order", "[gpu]") {
  need_gpu(9);
  const device_array<int> value(1);
  const auto h = one & ec::block_dims<1>();
  CHECK_THROWS_WITH(
      ec::launch(nullptr, h & ec::cluster_dims<2>(), old_double_and_add(), value.data(), 1),
      says("built for sm_75"));
  const auto twelve_bits = [&](const auto& to) {
    for (int bit = 0; bit < 12; ++bit) {
      ec::launch(to, ec::make_config(h, {.programmatic_dependency = true}), old_double_and_add(),
                 value.data(), bit % 2);
    }
  };
  twelve_bits(nullptr);
  ec::graph().run(nullptr, twelve_bits);
  CHECK(value.to_host()[0] == 0x555555);
}

TEST_CASE("a kernel with no code for this GPU is refused", "[gpu]") {
  need_gpu(8);
  CHECK_THROWS_WITH(ec::launch(nullptr, one & ec::block_dims<1>(), only_for_turing()),
                    says("no code for"));
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE("the null stream is the per-thread one in a file built for that", "[gpu]") {
  need_gpu();
  cudaGraph_t graph = nullptr;
  std::size_t nodes = 0;
  const device_array<int> value(1);
  ec::check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  launch_on_null_stream(value.data());
  ec::check(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  ec::check(cudaGraphGetNodes(graph, nullptr, &nodes));
  CHECK(nodes == 1);
  ec::check(cudaGraphDestroy(graph));
}
