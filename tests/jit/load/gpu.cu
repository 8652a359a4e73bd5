// Run-time kernels on a real device, from a CUDA file.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <thread>

#include "support/jit.hpp"

struct affine {
  int scale;
  short shift;
};

namespace {

constexpr auto add = "extern \"C\" __global__ void add(int* total, int n) { atomicAdd(total, n); }";
constexpr auto four = ec::grid_dims(2) & ec::block_dims<2>();

constexpr auto functors = R"(
#include <cub/block/block_reduce.cuh>
#include <echelon/hierarchy.hpp>
namespace ec = echelon;
struct affine { int scale; short shift; };

struct block_sums {
  template <class H, class Tile>
  __device__ void operator()(H h, affine map, int* sums, Tile tile) const {
    using reduce = cub::BlockReduce<int, H::static_count(ec::thread, ec::block)>;
    __shared__ typename reduce::TempStorage storage;
    const int me = h.rank(ec::thread, ec::block);
    tile[tile.size() - 1 - me] = me * map.scale + map.shift;
    const int sum = reduce(storage).Sum(int(tile[tile.size() - 1 - me]));
    if (me == 0) sums[h.rank(ec::block)] = sum + H::static_count(ec::block, ec::cluster);
  }
};)";

__global__ void compiled_ahead(int* total) { *total += 100; }

}  // namespace

TEST_CASE_METHOD(on_gpu, "graphs run kernels that the program has dropped", "[gpu]") {
  const device_array<int> total(1);
  const auto fresh = [] { return jit::program(add).kernel("add"); };
  cudaGraph_t own = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ec::check(cudaGraphCreate(&own, 0));
  ec::add_kernel_node(own, {}, four, fresh(), total.data(), 1000);
  ec::check(cudaGraphInstantiate(&runnable, own));
  ec::check(cudaGraphDestroy(own));
  ec::graph step;
  for (const int blocks : {1, 2, 0, 0, 3}) {
    step.run(nullptr, [&](ec::graph::recorder& g) {
      ec::launch(g, ec::grid_dims(blocks) & ec::block_dims<1>(), fresh(), total.data(), 1);
    });
    ec::prepare(nullptr, four, fresh(), total.data(), 0);  // unloads what was dropped
    step.launch(nullptr);
  }
  ec::check(cudaGraphLaunch(runnable, nullptr));
  CHECK(total.to_host()[0] == 4012);
  CHECK(step.statistics().builds == 1);
  ec::check(cudaGraphExecDestroy(runnable));
}

TEST_CASE_METHOD(on_gpu, "each form of code launches, from any thread, after its program is gone",
                 "[gpu]") {
  const device_array<int> total(1);
  const std::string ptx = ptx_of(add);
  for (const auto& kernel :
       {jit::program(add).kernel("add"), jit::object_code(code_type::ptx, ptx).kernel("add"),
        jit::program(add, {.link_time_optimization = true}).kernel("add"),
        jit::program(add, {.relocatable_device_code = true}).kernel("add"),
        jit::link({jit::program(add).compile(code_type::ptx)}).kernel("add")}) {
    std::thread([&] { ec::launch(nullptr, four, kernel, total.data(), 1); }).join();
    CHECK_THROWS_WITH(ec::launch(nullptr, four, kernel, total.data()), says("2 parameters"));
    CHECK_THROWS_WITH(ec::launch(nullptr, four, kernel, total.data(), 1.0),
                      says("8 bytes", "4 bytes"));
  }
  compiled_ahead<<<1, 1>>>(total.data());
  CHECK(total.to_host()[0] == 120);
}

TEST_CASE_METHOD(on_gpu, "a run-time kernel launches again after cudaDeviceReset", "[gpu]") {
  const auto kernel = jit::program(add).kernel<void(int*, int)>("add");
  for (int life = 0; life < 2; ++life) {
    ec::check(cudaDeviceReset());
    const device_array<int> total(1);
    ec::launch(nullptr, four, kernel, total.data(), 'a');
    CHECK(total.to_host()[0] == 4 * 'a');
  }
}

TEST_CASE_METHOD(on_gpu, "the real driver's refusal of code is explained", "[gpu]") {
  const auto launch = [](const jit::object_code& code) {
    ec::launch(nullptr, four, code.kernel("add"), nullptr, 1);
  };
  std::string ptx = ptx_of(add);
  ptx.replace(ptx.find(".version"), 12, ".version 99.0");
  CHECK_THROWS_WITH(launch({code_type::ptx, ptx}), says("version 99.0", "supports CUDA"));
  const char* other = common::gpu_generation() == 8 ? "sm_90" : "sm_80";
  CHECK_THROWS_WITH(launch(jit::program(add, {.arch = other}).compile(code_type::cubin)),
                    says("only for", other));
}

TEST_CASE_METHOD(on_gpu, "a functor is specialised for each shape, also during a capture",
                 "[gpu]") {
  need_gpu(9);
  const auto kernel = jit::program(functors).specialize("block_sums");
  const affine map{3, 1};
  const device_array<int> sums(4);
  cudaStream_t stream = nullptr;
  ec::check(cudaStreamCreate(&stream));
  for (const int threads : {96, 1024}) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    ec::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    ec::launch(stream, ec::grid_dims(2) & ec::cluster_dims(2) & ec::block_dims(threads), kernel,
               map, sums.data(), jit::local("f8", {12'000}));
    ec::check(cudaStreamEndCapture(stream, &graph));
    ec::check(cudaGraphInstantiate(&runnable, graph));
    ec::check(cudaGraphLaunch(runnable, stream));
    CHECK(sums.to_host() == std::vector(4, 3 * threads * (threads - 1) / 2 + threads + 2));
    ec::check(cudaGraphExecDestroy(runnable));
    ec::check(cudaGraphDestroy(graph));
  }
  ec::check(cudaStreamDestroy(stream));

  const auto tile = ec::local<int>(64);
  const auto full =
      ec::fill_device(nullptr, ec::make_config(ec::block_dims(64), {.cooperative = true}), kernel,
                      map, sums.data(), tile);
  const device_array<int> all(full.hierarchy.count(ec::block));
  ec::launch(nullptr, full, kernel, map, all.data(), tile);
  CHECK(all.to_host().back() == 3 * 64 * 63 / 2 + 64 + 1);
}

TEST_CASE_METHOD(on_gpu, "dropping a kernel does not wait for it", "[gpu]") {
  volatile int* flags = nullptr;
  ec::check(cudaMallocHost(const_cast<int**>(&flags), 2 * sizeof(int)));
  for (int round = 0; round < 2; ++round) {
    flags[0] = 0;
    flags[1] = 0;
    // It gives up after some seconds, unless the host gets past the destructor.
    ec::launch(nullptr, four,
               jit::program(R"(__global__ void await(volatile int* flags) {
      for (auto start = clock64(); flags[0] == 0 && clock64() - start < 5'000'000'000;);
      flags[1] = flags[0]; })")
                   .kernel("await"),
               flags);
    flags[0] = 7;
    ec::check(cudaDeviceSynchronize());
    CHECK(int{flags[1]} == 7);
  }
  ec::check(cudaFreeHost(const_cast<int*>(flags)));
}

TEST_CASE_METHOD(on_gpu, "kernels are dropped and loaded during any capture, on any thread",
                 "[gpu]") {
  const device_array<int> total(1);
  const auto kept = jit::program(add).kernel("add");
  const auto load_and_drop = [&] {
    ec::prepare(nullptr, four, jit::program(add).kernel("add"), total.data(), 1);
  };
  cudaStream_t stream = nullptr;
  ec::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  for (const auto mode : {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal,
                          cudaStreamCaptureModeRelaxed}) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    load_and_drop();
    ec::check(cudaStreamBeginCapture(stream, mode));
    ec::launch(stream, four, kept, total.data(), 1);
    load_and_drop();
    std::thread(load_and_drop).join();
    ec::launch(stream, four, kept, total.data(), 1);
    REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
    ec::check(cudaGraphInstantiate(&runnable, graph));
    ec::check(cudaGraphLaunch(runnable, stream));
    ec::check(cudaStreamSynchronize(stream));
    ec::check(cudaGraphExecDestroy(runnable));
    ec::check(cudaGraphDestroy(graph));
  }
  ec::check(cudaStreamDestroy(stream));
  CHECK(total.to_host()[0] == 24);
}

TEST_CASE_METHOD(on_gpu, "LTO-IR for sm_80 waits for the kernel before it, and takes no cluster",
                 "[gpu]") {
  need_gpu(9);
  const auto producer = jit::program(R"(__global__ void produce(volatile int* x) {
    asm volatile("griddepcontrol.launch_dependents;");
    for (auto start = clock64(); clock64() - start < 20'000'000;);
    *x = 42; })")
                            .kernel("produce");
  for (const std::string arch : {"sm_80", "sm_90"}) {
    const jit::program program(R"(#include <echelon/hierarchy.hpp>
      __global__ void consume(volatile int* x) { echelon::wait_for_dependency(); x[1] = x[0]; })",
                               {.arch = arch});
    const auto consumer = jit::link({program.compile(code_type::ltoir)}).kernel("consume");
    for (int round = 0; round < 2; ++round) {
      const device_array<int> cells(2);
      ec::launch(cudaStreamPerThread, four, producer, cells.data());
      ec::launch(cudaStreamPerThread, ec::make_config(four, {.programmatic_dependency = true}),
                 consumer, cells.data());
      ec::check(cudaDeviceSynchronize());
      CHECK(cells.to_host()[1] == 42);
      if (arch == "sm_80")
        CHECK_THROWS_WITH(ec::launch(nullptr, four & ec::cluster_dims(2), consumer, cells.data()),
                          says("built for sm_80"));
    }
  }
}

TEST_CASE_METHOD(on_gpu, "the assembler's log comes even where the driver's cache has the code",
                 "[gpu]") {
  ec::check(cudaFree(nullptr));
  jit::set_cache_options({.enabled = false});
  for (int round = 0; round < 2; ++round) {
    CHECK_THAT(jit::program(add, {.ptxas_options = {"-v"}}).compile(code_type::cubin).log(),
               says("registers"));
    CHECK_THAT(
        jit::link({jit::program(add).compile(code_type::ptx)}, {.ptxas_options = {"-v"}}).log(),
        says("registers"));
  }
}

TEST_CASE_METHOD(on_gpu, "pairs of halves are arguments of each kind of run-time kernel", "[gpu]") {
  const jit::program program(R"(#include <cuda_bf16.h>
    #include <cuda_fp16.h>
    __device__ float sum(__half2 a, __nv_bfloat162 b) { return float(a.x) + float(a.y) + float(b.x) + float(b.y); }
    __global__ void plain(__half2 a, __nv_bfloat162 b, float* out) { *out += sum(a, b); }
    struct functor { __device__ void operator()(auto, __half2 a, const __nv_bfloat162& b, float* out) const { *out += sum(a, b); } };)");
  const device_array<float> out(1);
  const auto launch = [&](const auto& kernel) {
    ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims(1), kernel, __floats2half2_rn(1, 2),
               __floats2bfloat162_rn(4, 8), out.data());
  };
  launch(program.kernel("plain"));
  launch(program.kernel<void(__half2, __nv_bfloat162, float*)>("plain"));
  launch(program.specialize("functor"));
  CHECK(out.to_host()[0] == 45);
}

TEST_CASE_METHOD(on_gpu, "a capture keeps a run-time kernel that is then dropped", "[gpu]") {
  const device_array<int> total(1);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  {
    const auto first = jit::program(add).kernel("add");
    ec::check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    ec::launch(cudaStreamPerThread, four, first, total.data(), 1);
    ec::check(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    ec::check(cudaGraphInstantiate(&runnable, graph));
    ec::check(cudaGraphDestroy(graph));
  }
  const auto second =
      jit::program("__global__ void set(int* x, int n) { *x = n * 100; }").kernel("set");
  ec::launch(cudaStreamPerThread, four, second, total.data(), 5);
  ec::check(cudaGraphLaunch(runnable, cudaStreamPerThread));
  CHECK(total.to_host()[0] == 504);
  ec::check(cudaGraphExecDestroy(runnable));
}
