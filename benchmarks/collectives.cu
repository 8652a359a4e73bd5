// GPU time of a thousand collectives, each of which needs the one before.
#include <echelon/collectives.hpp>
#include <echelon/echelon.hpp>

#include "collective_peers.cuh"
#include "common.hpp"
#include "gpu_time.hpp"

namespace ec = echelon;

namespace {

using peers::summary;

constexpr int timed_calls = 1000;

template <class T, class Collective>
__device__ __forceinline__ void chain(const T* in, T* out, int calls, Collective collective) {
  const unsigned me = blockIdx.x * blockDim.x + threadIdx.x;
  T x = in[me];
#pragma unroll 1
  for (int call = 0; call < calls; ++call) x = peers::operation<T>{}(x, collective(x));
  out[me] = x;
}

/// `Threads` is 0 for a run-time block.
template <class Peer, int Threads, class T>
__global__ void __launch_bounds__(Threads) by_peer(const T* in, T* out, int calls) {
  // What echelon tells the compiler of a static block.
  if constexpr (Threads != 0) {
    const unsigned threads = blockDim.x;
    const unsigned thread = threadIdx.x;
    __builtin_assume(threads == Threads);
    __builtin_assume(thread < Threads);
  }
  chain(in, out, calls, [](T x) __attribute__((always_inline)) { return Peer::of(x); });
}

template <bool Scan, class Level, class T>
struct by_echelon {
  __device__ void operator()(auto h, const T* in, T* out, int calls) const {
    chain(in, out, calls, [&](T x) __attribute__((always_inline)) {
      if constexpr (Scan)
        return ec::inclusive_scan(h, Level{}, x, peers::operation<T, ec::plus>{});
      else
        return ec::reduce(h, Level{}, x, peers::operation<T, ec::plus>{});
    });
  }
};

/// One call, type and block, at one block for each multiprocessor and at full occupancy.
template <class T>
class row {
 public:
  row(std::string name, unsigned threads, unsigned cluster = 1)
      : name_(std::move(name)), threads_(threads), cluster_(cluster) {
    cudaDeviceProp device{};
    ec::check(cudaGetDeviceProperties(&device, 0));
    // Whole clusters leave some multiprocessors out.
    multiprocessors_ = static_cast<unsigned>(device.multiProcessorCount);
    if (cluster > 1) multiprocessors_ = multiprocessors_ * 10 / 11 / cluster * cluster;
    resident_ = static_cast<unsigned>(device.maxThreadsPerMultiProcessor) / threads;
    std::vector<T> values;
    for (const int x :
         common::sample<int>(std::size_t{multiprocessors_} * resident_ * threads, 50)) {
      if constexpr (std::is_same_v<T, summary>)
        values.push_back({float(x), float(x * x), float(-x), float(x)});
      else
        values.push_back(static_cast<T>(x));
    }
    sample_ = std::make_shared<common::device_array<T>>(values);
    zeros_ = std::make_shared<common::device_array<T>>(values.size());
  }

  template <class Peer, int Threads>
  void peer(const char* form) {
    add(form, [threads = threads_, cluster = cluster_](cudaStream_t stream, unsigned blocks,
                                                       auto... args) {
      cudaLaunchAttribute clusters{cudaLaunchAttributeClusterDimension, {}, {}};
      clusters.val.clusterDim = {cluster, 1, 1};
      const cudaLaunchConfig_t config{blocks, threads, 0, stream, &clusters, cluster > 1 ? 1U : 0};
      ec::check(cudaLaunchKernelEx(&config, by_peer<Peer, Threads, T>, args...));
    });
  }

  template <bool Scan, class Level, class Shape>
  void own(const char* form, Level, Shape shape) {
    own(form, by_echelon<Scan, Level, T>{}, shape);
  }

  void own(const char* form, auto kernel, auto shape) {
    add(form, [=, cluster = cluster_](cudaStream_t stream, unsigned blocks, auto... args) {
      ec::launch(stream, shape & ec::grid_dims(blocks / cluster), kernel, args...);
    });
  }

 private:
  /// The sums of one call are exact, so every form must give what the first gave.
  void add(const char* form, auto launch) {
    const common::device_array<T> out(sample_->size());
    launch(nullptr, multiprocessors_ * resident_, sample_->data(), out.data(), 1);
    if (expected_.empty()) expected_ = out.to_host();
    if (out.to_host() != expected_) throw std::runtime_error(name_ + '/' + form + " differs");

    for (const unsigned each : {1U, resident_}) {
      add_gpu_benchmark(
          name_ + (each == 1 ? "_one/" : "_full/") + form,
          [=, blocks = multiprocessors_ * each, zeros = zeros_](cudaStream_t stream) {
            launch(stream, blocks, zeros->data(), zeros->data(), timed_calls);
          },
          1, 9);
    }
  }

  std::string name_;
  unsigned threads_;
  unsigned cluster_;
  unsigned multiprocessors_ = 0;
  unsigned resident_ = 0;
  std::shared_ptr<common::device_array<T>> sample_;
  std::shared_ptr<common::device_array<T>> zeros_;
  std::vector<T> expected_;
};

template <class T, bool Scan, int Threads>
void add_block(const std::string& name) {
  row<T> block(name + std::to_string(Threads), Threads);
  block.template peer<peers::cub_block<Scan, Threads, false>, Threads>("cub_warps");
  block.template peer<peers::cub_block<Scan, Threads, true>, Threads>("cub_raking");
  block.template peer<peers::warp_tiles<Scan>, 0>("warp_tiles");
  if constexpr ((Threads & (Threads - 1)) == 0 && sizeof(T) <= 8)
    block.template peer<peers::one_tile<Scan, Threads>, Threads>("one_tile");
  block.template own<Scan>("static", ec::block, ec::block_dims<Threads>());
  block.template own<Scan>("run_time", ec::block, ec::block_dims(Threads));
}

template <class T, bool Scan>
void add_call(const std::string& name) {
  row<T> warp(name + "warp", 128);
  warp.template peer<peers::cub_warp<Scan>, 128>("cub_warps");
  warp.template own<Scan>("static", ec::warp, ec::block_dims<128>());
  warp.template own<Scan>("run_time", ec::warp, ec::block_dims(128));
  add_block<T, Scan, 128>(name);
  add_block<T, Scan, 384>(name);
  add_block<T, Scan, 1024>(name);
}

/// A barrier for each group of `Warps`, which is all that a kernel with one size of group needs.
template <int Warps>
struct named_barrier {
  __device__ static int of(int x) {
    asm volatile("bar.sync %0, %1;"
                 :
                 : "r"(1 + threadIdx.x / (32 * Warps)), "n"(32 * Warps)
                 : "memory");
    return x;
  }
};

template <unsigned Warps>
struct group_waits {
  __device__ void operator()(auto h, const int* in, int* out, int calls) const {
    chain(in, out, calls,
          [&](int x) __attribute__((always_inline)) { return h.sync(ec::warps<Warps>), x; });
  }
};

template <unsigned Warps, int Threads>
void add_barrier() {
  row<int> groups("sync_" + std::to_string(Warps) + "_in_" + std::to_string(Threads), Threads);
  groups.peer<named_barrier<Warps>, Threads>("by_hand");
  groups.own("static", group_waits<Warps>{}, ec::block_dims<Threads>());
  groups.own("run_time", group_waits<Warps>{}, ec::block_dims(Threads));
}

template <class T>
void add_type(const std::string& type) {
  add_call<T, false>("reduce_" + type + '_');
  add_call<T, true>("scan_" + type + '_');
  row<T> cluster("reduce_" + type + "_cluster", 256, 4);
  cluster.template peer<peers::distributed<4, 256, false>, 256>("cub_warps");
  cluster.template peer<peers::distributed<4, 256, true>, 256>("cub_raking");
  cluster.template own<false>("static", ec::cluster, ec::cluster_dims<4>() & ec::block_dims<256>());
}

}  // namespace

void add_benchmarks(bool has_gpu) {
  if (!has_gpu) return;
  add_type<float>("float");
  add_type<int>("int");
  add_type<summary>("struct");
  add_barrier<4, 256>();
  add_barrier<4, 384>();
  add_barrier<2, 512>();
  add_barrier<3, 768>();
}
