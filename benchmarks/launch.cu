// Host time per launch, beside the driver's own call and the runtime's. The kernels do nothing.
// Those of the driver and the runtime take the user's arguments only, as one written by hand would.
#include <cudaTypedefs.h>

#include <array>
#include <echelon/jit.hpp>

#include "launch.hpp"

namespace ec = echelon;

namespace {

using tile = ec::local_accessor<float, ec::dynamic>;

__global__ void plain(float*, int) {}
__global__ void __cluster_dims__(cluster_blocks, 1, 1) in_pairs(float*, int) {}
__global__ void with_tiles(float*, int, tile, tile) {}
__global__ void with_buffer(float*, int) {}

struct functor {
  template <class H>
  __device__ void operator()(H, float*, int) const {}
};

constexpr auto source = R"(
extern "C" __global__ void plain(float*, int) {}
struct functor { __device__ void operator()(auto, float*, int) const {} };
template <int> struct family : functor {};)";

float* const data = nullptr;
constexpr int n = 7;
constexpr unsigned shared_bytes = shared_floats * sizeof(float);

template <class Kernel>
CUfunction function_of(Kernel* kernel) {
  CUfunction function = nullptr;
  ec::check(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(kernel)));
  return function;
}

/// `cuLaunchKernelEx` with everything looked up beforehand.
template <class... Args>
auto by_driver(CUfunction function, unsigned shared, std::optional<CUlaunchAttribute> attribute,
               Args... args) {
  void* entry = nullptr;
  ec::check(cudaGetDriverEntryPointByVersion("cuLaunchKernelEx", &entry, 11060, cudaEnableDefault));
  return [=](cudaStream_t stream) mutable {
    CUlaunchConfig config{blocks, 1, 1, threads, 1, 1, shared, stream, nullptr, 0};
    if (attribute) {
      config.attrs = &*attribute;
      config.numAttrs = 1;
    }
    void* arguments[] = {static_cast<void*>(&args)...};
    ec::check(reinterpret_cast<PFN_cuLaunchKernelEx_v11060>(entry)(&config, function, arguments,
                                                                   nullptr));
  };
}

/// Keeps the compiler from working a hierarchy out ahead of the loop.
unsigned unknown(unsigned value) {
  benchmark::DoNotOptimize(value);
  return value;
}

auto shape() { return ec::grid_dims(unknown(blocks)) & ec::block_dims<threads>(); }

void add_functions(const std::string& row, int host_threads) {
  add_launch(row + "/driver", by_driver(function_of(plain), 0, {}, data, n), host_threads);
  add_launch(
      row + "/chevrons",
      [](cudaStream_t stream) { plain<<<blocks, threads, 0, stream>>>(data, n); }, host_threads);
  add_launch(
      row + "/echelon", [](cudaStream_t stream) { ec::launch(stream, shape(), plain, data, n); },
      host_threads);
}

void add_functors() {
  add_launch("functor/driver", by_driver(function_of(plain), 0, {}, data, n));
  add_launch("functor/chevrons",
             [](cudaStream_t stream) { plain<<<blocks, threads, 0, stream>>>(data, n); });
  add_launch("functor/echelon",
             [](cudaStream_t stream) { ec::launch(stream, shape(), functor{}, data, n); });
}

void add_clusters() {
  CUlaunchAttribute cluster{};
  cluster.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
  cluster.value.clusterDim = {cluster_blocks, 1, 1};
  add_launch("cluster/driver", by_driver(function_of(plain), 0, cluster, data, n));
  add_launch("cluster/chevrons",
             [](cudaStream_t stream) { in_pairs<<<blocks, threads, 0, stream>>>(data, n); });
  add_launch("cluster/echelon", [](cudaStream_t stream) {
    const auto h = ec::grid_dims(unknown(blocks / cluster_blocks)) &
                   ec::cluster_dims<cluster_blocks>() & ec::block_dims<threads>();
    ec::launch(stream, h, plain, data, n);
  });
}

void add_accessors() {
  ec::check(
      cudaFuncSetAttribute(with_buffer, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  add_launch("shared/driver", by_driver(function_of(with_buffer), shared_bytes, {}, data, n));
  add_launch("shared/chevrons", [](cudaStream_t stream) {
    with_buffer<<<blocks, threads, shared_bytes, stream>>>(data, n);
  });
  add_launch("shared/echelon", [](cudaStream_t stream) {
    const tile half(unknown(shared_floats / 2));
    ec::launch(stream, shape(), with_tiles, data, n, half, half);
  });
}

void add_options() {
  CUlaunchAttribute priority{};
  priority.id = CU_LAUNCH_ATTRIBUTE_PRIORITY;
  priority.value.priority = -1;
  add_launch("options/driver",
             by_driver(function_of(with_buffer), shared_bytes, priority, data, n));
  add_launch("options/echelon", [](cudaStream_t stream) {
    const tile half(unknown(shared_floats / 2));
    ec::launch(stream, ec::make_config(shape(), {.priority = -1}), with_tiles, data, n, half, half);
  });
}

CUfunction load(const ec::jit::object_code& code, const char* symbol) {
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  CUfunction function = nullptr;
  void* entry = nullptr;
  ec::check(
      cudaLibraryLoadData(&library, code.bytes().data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  ec::check(cudaLibraryGetKernel(&kernel, library, symbol));
  ec::check(
      cudaGetDriverEntryPointByVersion("cuKernelGetFunction", &entry, 12000, cudaEnableDefault));
  ec::check(reinterpret_cast<PFN_cuKernelGetFunction_v12000>(entry)(&function, kernel));
  return function;
}

void add_run_time_kernels() {
  const ec::jit::program program(source);
  const ec::jit::object_code code = program.compile(ec::jit::code_type::cubin);
  add_launch("jit/driver", by_driver(load(code, "plain"), 0, {}, data, n));
  add_launch("jit/echelon", [kernel = code.kernel("plain")](cudaStream_t stream) {
    ec::launch(stream, shape(), kernel, data, n);
  });

  ec::jit::arguments list;
  list.push_back(data);
  list.push_back(n);
  add_launch("list/driver", by_driver(load(code, "plain"), 0, {}, data, n));
  add_launch("list/echelon", [list, kernel = code.kernel("plain")](cudaStream_t stream) {
    ec::launch(stream, shape(), kernel, list);
  });

  const auto kernel = program.specialize("functor");
  const auto any_block = [] {
    return ec::grid_dims(unknown(blocks)) & ec::block_dims(unknown(threads));
  };
  add_launch("specialized/driver", by_driver(load(code, "plain"), 0, {}, data, n));
  add_launch("specialized/echelon",
             [=](cudaStream_t stream) { ec::launch(stream, any_block(), kernel, data, n); });
}

/// A launch of one of 30 kept shapes.
void add_templates(const std::string& row, int host_threads) {
  const ec::jit::kernel_template family = ec::jit::program(source).kernel_template("family");
  const ec::jit::kernel_template served = family.with_fallback(functor{});
  for (unsigned other = 0; other < 30; ++other)
    ec::launch(nullptr, shape(), served(other), data, n);
  served.wait();
  const auto add = [&](const char* form, const auto& kernel) {
    add_launch(
        row + form, [=](cudaStream_t stream) { ec::launch(stream, shape(), kernel(), data, n); },
        host_threads);
  };
  add("/kept",
      [kept = ec::jit::program(source).specialize("family", 7U)]() -> auto& { return kept; });
  add("/echelon", [=] { return family(unknown(7)); });
  add("/with_fallback", [=] { return served(unknown(7)); });
}

std::array<cudaStream_t, 8> streams;

}  // namespace

cudaStream_t stream_of(int thread) { return streams.at(static_cast<std::size_t>(thread)); }

void add_benchmarks(bool has_gpu) {
  if (!has_gpu) return;
  for (cudaStream_t& stream : streams)
    ec::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  add_functions("function", 1);
  add_functions("threads", streams.size());
  add_functors();
  add_clusters();
  add_accessors();
  add_options();
  add_run_time_kernels();
  add_templates("template", 1);
  add_templates("template_threads", streams.size());
#ifdef HAVE_PEER
  add_peer_launches();
#endif
}
