// The kinds of kernel and stream, and the conditions that a first launch can meet.
#include <cudaTypedefs.h>

#include <cuda/version>
#include <thread>

// clang 22 cannot compile this header of CCCL 3.2 in a CUDA file.
#if !defined(__clang__) || CCCL_VERSION < 3002000
#include <cuda/stream_ref>
#define HAS_STREAM_REF
#endif

#include "support/driver_call.hpp"
#include "support/test.hpp"

namespace {

constexpr auto pair = ec::grid_dims<2>() & ec::block_dims<1>();

/// A new `Id` is a kernel that echelon has not met.
template <int Id>
__global__ void add(int* total, int amount, ec::local_accessor<int, ec::dynamic> scratch) {
  volatile int& last = scratch[scratch.size() - 1];
  last = amount;
  atomicAdd(total, last);
}

constexpr auto large = ec::local<int>(15'000);

__global__ void nothing() {}

template <class H>
__global__ void count_threads(H h, double* total, double weight) {
  if (h.rank() == 0) *total = weight * static_cast<double>(h.count());
}

template <int Size>
struct alignas(32) numbers {
  int values[Size];
};

template <int Size>
__global__ void add_all(char first, numbers<Size> second, short third, int* total) {
  atomicAdd(total, first + second.values[0] + third);
}

struct with_defaults {
  static auto default_config() {
    return ec::make_config(ec::block_dims<64>() & ec::grid_dims<3>(), {.shared_bytes = 40});
  }

  template <class H>
  __device__ void operator()(H h, unsigned* out) const {
    out[0] = h.count(ec::thread, ec::block);
    out[1] = h.template count_as<unsigned>(ec::block);
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(out[2]));
  }
};

CUcontext current_context() {
  static const auto get = driver_call<PFN_cuCtxGetCurrent_v4000>("cuCtxGetCurrent", 4000);
  CUcontext context = nullptr;
  ec::check(get(&context));
  return context;
}

}  // namespace

// nvcc needs a device lambda's enclosing function to have a name outside the file.
void launch_lambda(int* out, int captured) {
  ec::launch(
      nullptr, pair, [captured] __device__(auto h, int* to) { to[h.rank()] = captured; }, out);
}

TEST_CASE("a device lambda launches with its captures", "[gpu]") {
  need_gpu();
  const device_array<int> out(2);
  launch_lambda(out.data(), 9);
  CHECK(out.to_host() == std::vector{9, 9});
}

#ifdef HAS_STREAM_REF
TEST_CASE("a function takes the hierarchy and converted arguments, on a stream_ref", "[gpu]") {
  need_gpu();
  const device_array<double> total(1);
  const auto h = ec::grid_dims(5) & ec::block_dims<32>();
  ec::launch(cuda::stream_ref(cudaStreamPerThread), h,
             count_threads<std::remove_const_t<decltype(h)>>, total.data(), 2);
  CHECK(total.to_host()[0] == 320.0);
}
#endif

TEST_CASE("the caller's levels and options win over a callable's defaults", "[gpu]") {
  need_gpu();
  const device_array<unsigned> out(3);
  ec::launch(nullptr, ec::cover(300), with_defaults{}, out.data());
  CHECK(out.to_host() == std::vector<unsigned>{64, 5, 40});
  ec::launch(nullptr, ec::make_config(ec::block_dims(32), {.shared_bytes = 0}), with_defaults{},
             out.data());
  CHECK(out.to_host() == std::vector<unsigned>{32, 3, 0});
}

TEST_CASE("a launch is a new thread's first CUDA call", "[gpu]") {
  need_gpu();
  const device_array<int> total(1);
  for (int warm = 0; warm < 2; ++warm) {
    std::thread([&] { ec::launch(nullptr, pair, add<0>, total.data(), 1, large); }).join();
  }
  CHECK(total.to_host()[0] == 4);
}

TEST_CASE("a kernel launches again after cudaDeviceReset", "[gpu]") {
  need_gpu();
  for (int life = 0; life < 2; ++life) {
    {
      const device_array<int> total(1);
      ec::launch(nullptr, pair, add<1>, total.data(), 3, large);
      CHECK(total.to_host()[0] == 6);
    }
    ec::check(cudaDeviceReset());
    // With no allocation ahead of it, this launch meets the destroyed context.
    ec::launch(nullptr, pair, nothing);
    ec::check(cudaDeviceSynchronize());
  }
}

TEST_CASE("a launch on another context's stream leaves the caller's context", "[gpu]") {
  need_gpu();
  ec::check(cudaSetDevice(0));
  CUcontext own = current_context();
  CUcontext other = nullptr;
  cudaStream_t stream = nullptr;
  int* total = nullptr;
  ec::check(
      driver_call<CUresult (*)(CUcontext*, unsigned, CUdevice)>("cuCtxCreate", 3020)(&other, 0, 0));
  ec::check(cudaStreamCreate(&stream));
  ec::check(cudaMallocHost(&total, sizeof(int)));
  *total = 0;
  ec::check(driver_call<PFN_cuCtxPopCurrent_v4000>("cuCtxPopCurrent", 4000)(nullptr));

  // Once its own context knows the kernel, echelon tries that function first.
  cudaGraph_t graph = nullptr;
  ec::prepare(nullptr, pair, add<4>, total, 5, large);
  ec::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ec::launch(stream, pair, add<4>, total, 5, large);
  CHECK(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
  ec::check(cudaGraphDestroy(graph));

  for (int warm = 0; warm < 2; ++warm) ec::launch(stream, pair, add<2>, total, 5, large);
  CHECK(ec::occupancy(stream, pair, add<2>, total, 5, large).blocks_per_multiprocessor > 0);
  CHECK(current_context() == own);
  ec::check(cudaStreamSynchronize(stream));
  CHECK(*total == 20);
  ec::check(driver_call<PFN_cuCtxDestroy_v4000>("cuCtxDestroy", 4000)(other));
}

TEST_CASE("a first launch is captured, and a refusal leaves the capture open", "[gpu]") {
  need_gpu();
  const device_array<int> total(1);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ec::check(cudaStreamCreate(&stream));
  ec::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ec::launch(stream, pair, add<3>, total.data(), 7, large);
  CHECK_THROWS(ec::launch(stream, pair, add<3>, total.data(), 7, ec::local<int>(1'000'000)));
  ec::check(cudaStreamEndCapture(stream, &graph));
  CHECK(total.to_host()[0] == 0);

  ec::check(cudaGraphInstantiate(&runnable, graph));
  for (int replay = 0; replay < 3; ++replay) ec::check(cudaGraphLaunch(runnable, stream));
  CHECK(total.to_host()[0] == 42);
  ec::check(cudaGraphExecDestroy(runnable));
  ec::check(cudaGraphDestroy(graph));
  ec::check(cudaStreamDestroy(stream));
}

TEST_CASE("arguments of any size and alignment arrive, and a graph's node shows them", "[gpu]") {
  need_gpu();
  const device_array<int> total(1);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  ec::check(cudaStreamCreate(&stream));
  ec::launch(stream, pair, add_all<1>, char{1}, {{20}}, short{300}, total.data());
  ec::launch(stream, pair, add_all<500>, char{1}, {{20}}, short{300}, total.data());
  CHECK(total.to_host()[0] == 4 * 321);

  ec::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ec::launch(stream, pair, add_all<1>, char{1}, {{20}}, short{300}, total.data());
  ec::check(cudaStreamEndCapture(stream, &graph));
  cudaGraphNode_t node = nullptr;
  std::size_t nodes = 1;
  cudaKernelNodeParams parameters{};
  ec::check(cudaGraphGetNodes(graph, &node, &nodes));
  ec::check(cudaGraphKernelNodeGetParams(node, &parameters));
  REQUIRE(parameters.kernelParams != nullptr);
  CHECK(*static_cast<short*>(parameters.kernelParams[2]) == 300);
  ec::check(cudaGraphDestroy(graph));
  ec::check(cudaStreamDestroy(stream));
}
