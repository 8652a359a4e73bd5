// A chain of small kernels: on a stream, through echelon's graph, and through graphs by hand.
#include <benchmark/benchmark.h>
#include <cudaTypedefs.h>

#include <chrono>
#include <echelon/echelon.hpp>
#include <functional>

#include "common.hpp"
#include "memory.hpp"

namespace ec = echelon;

namespace {

constexpr int chain = 100;
constexpr unsigned blocks = 4;
constexpr unsigned threads = 128;
constexpr int elements = blocks * threads;

cudaStream_t stream = nullptr;
float* memory = nullptr;

/// A kernel that `Reads` also waits for the cache.
template <bool Reads, bool Early>
__global__ void small(float* x, float toward, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if constexpr (Early) {
    ec::launch_dependents();
    ec::wait_for_dependency();
  }
  if (i < n) x[i] = Reads ? 0.5F * (x[i] + toward) : toward;
}

using small_kernel = void (*)(float*, float, int);

struct arguments {
  float* x;
  float toward;
  int n;

  /// All three differ from one step to the next.
  explicit arguments(int step)
      : x(memory + std::ptrdiff_t{step % 2} * elements),
        toward(static_cast<float>(step)),
        n(elements - step % 2) {}
};

/// Puts one step on the stream.
using stepper = std::function<void(int step)>;

void launch_chain(const auto& to, small_kernel kernel, int step, int length = chain,
                  bool early = false) {
  const auto [x, toward, n] = arguments(step);
  for (int at = 0; at < length; ++at) {
    const auto h = ec::block_dims<threads>() & ec::cover(n);
    if (early)
      ec::launch(to, ec::make_config(h, {.programmatic_dependency = true}), kernel, x, toward, n);
    else
      ec::launch(to, h, kernel, x, toward, n);
  }
}

stepper by_echelon(int length, small_kernel kernel = small<true, false>, bool early = false) {
  return [=, graph = std::make_shared<ec::graph>()](int step) {
    graph->run(stream,
               [&](ec::graph::recorder& g) { launch_chain(g, kernel, step, length, early); });
  };
}

template <class Function>
Function entry_point(const char* name, unsigned version) {
  void* entry = nullptr;
  ec::check(cudaGetDriverEntryPointByVersion(name, &entry, version, cudaEnableDefault));
  return reinterpret_cast<Function>(entry);
}

#define DRIVER(name, version) entry_point<PFN_##name##_v##version>(#name, version)

/// The driver's own calls, with everything looked up beforehand.
struct by_hand {
  PFN_cuLaunchKernelEx_v11060 launch_kernel = DRIVER(cuLaunchKernelEx, 11060);
  PFN_cuGraphLaunch_v10000 launch_graph = DRIVER(cuGraphLaunch, 10000);
  PFN_cuGraphExecKernelNodeSetParams_v12000 set = DRIVER(cuGraphExecKernelNodeSetParams, 12000);
  CUfunction function = nullptr;
  cudaGraphExec_t runnable = nullptr;
  std::vector<cudaGraphNode_t> nodes = std::vector<cudaGraphNode_t>(chain);
  int held = 0;

  explicit by_hand(small_kernel kernel) {
    ec::check(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(kernel)));
    cudaGraph_t graph = captured(0);
    std::size_t count = chain;
    ec::check(cudaGraphGetNodes(graph, nodes.data(), &count));
    ec::check(cudaGraphInstantiate(&runnable, graph));
  }

  [[nodiscard]] cudaGraph_t captured(int step) const {
    arguments given(step);
    void* pointers[] = {static_cast<void*>(&given.x), &given.toward, &given.n};
    const CUlaunchConfig config{blocks, 1, 1, threads, 1, 1, 0, stream, nullptr, 0};
    cudaGraph_t graph = nullptr;
    ec::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    for (int at = 0; at < chain; ++at)
      ec::check(launch_kernel(&config, function, pointers, nullptr));
    ec::check(cudaStreamEndCapture(stream, &graph));
    return graph;
  }

  /// It knows when nothing has changed, and then does not look.
  void patch(int step) {
    if (std::exchange(held, step) != step) {
      arguments given(step);
      void* pointers[] = {static_cast<void*>(&given.x), &given.toward, &given.n};
      const CUDA_KERNEL_NODE_PARAMS kernel{function, blocks, 1,        1,       threads, 1,
                                           1,        0,      pointers, nullptr, nullptr, nullptr};
      for (cudaGraphNode_t node : nodes) ec::check(set(runnable, node, &kernel));
    }
    ec::check(launch_graph(runnable, stream));
  }

  void capture_again(int step) const {
    cudaGraph_t graph = captured(step);
    cudaGraphExecUpdateResultInfo result{};
    ec::check(cudaGraphExecUpdate(runnable, graph, &result));
    ec::check(launch_graph(runnable, stream));
    ec::check(cudaGraphDestroy(graph));
  }
};

#undef DRIVER

double seconds_of(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void wait() { ec::check(cudaStreamSynchronize(stream)); }

/// Each step starts on an idle GPU. With `until_done`, the time includes the wait for it.
void add_steps(const std::string& name, const stepper& put, bool changes, bool until_done,
               int repetitions = 101) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the benchmark library owns it
  benchmark::RegisterBenchmark(name,
                               [=](benchmark::State& state) {
                                 int step = 0;
                                 for (int warm = 0; warm < 2; ++warm) put(step);
                                 wait();
                                 for ([[maybe_unused]] auto _ : state) {
                                   step += changes ? 1 : 0;
                                   state.SetIterationTime(seconds_of([&] {
                                     put(step);
                                     if (until_done) wait();
                                   }));
                                   wait();
                                 }
                               })
      ->Iterations(10)
      ->Repetitions(repetitions)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

template <bool Reads>
void add_forms(bool changes, bool until_done) {
  const std::string row = std::string(Reads ? "reading" : "writing") +
                          (changes ? "_changed" : "_same") + (until_done ? "_done/" : "_host/");
  const auto add = [&](const char* form, const stepper& put) {
    add_steps(row + form, put, changes, until_done);
  };
  constexpr small_kernel kernel = small<Reads, false>;
  add("stream", [](int step) { launch_chain(stream, kernel, step); });
  add("echelon", by_echelon(chain, kernel));
  add("programmatic", by_echelon(chain, small<Reads, true>, true));
  add("handwritten", [hand = by_hand(kernel)](int step) mutable { hand.patch(step); });
  add("captured", [hand = by_hand(kernel)](int step) { hand.capture_again(step); });
}

/// The first run of a graph, and what it then holds.
void first_run(benchmark::State& state, int length) {
  for ([[maybe_unused]] auto _ : state) {
    const stepper put = by_echelon(length);
    const double before = static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd);
    state.SetIterationTime(seconds_of([&] { put(0); }));
    put(1);
    wait();
    state.counters["heap_mb_at_" + std::to_string(length)] =
        (static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd) - before) / 1e6;
  }
}

/// Every run updates all its steps, and every hundredth is rebuilt.
void many_runs(benchmark::State& state) {
  ec::graph graph;
  int step = 0;
  const auto run = [&] {
    graph.run(stream, [&](ec::graph::recorder& g) {
      launch_chain(g, small<true, false>, step, 8 + step / 100 % 2);
      g.capture([&](cudaStream_t on) { return cudaMemsetAsync(arguments(step).x, 0, 4, on); });
    });
    if (++step % 10 == 0) wait();
  };
  for (int warm = 0; warm < 1000; ++warm) run();
  const double host = resident_megabytes();
  const double gpu = free_gpu_megabytes();
  for ([[maybe_unused]] auto _ : state) run();
  state.counters["host_growth_mb_over_100000_runs"] = resident_megabytes() - host;
  state.counters["gpu_growth_mb_over_100000_runs"] = gpu - free_gpu_megabytes();
}

}  // namespace

void add_benchmarks(bool has_gpu) {
  if (!has_gpu) return;
  ec::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  ec::check(cudaMalloc(&memory, sizeof(float) * 2 * elements));
  ec::check(cudaMemset(memory, 0, sizeof(float) * 2 * elements));
  for (const bool until_done : {false, true}) {
    for (const bool changes : {false, true}) {
      add_forms<false>(changes, until_done);
      add_forms<true>(changes, until_done);
    }
  }
  for (const int length : {100, 1000, 10'000}) {
    const std::string nodes = std::to_string(length);
    add_steps("same_run/" + nodes, by_echelon(length), false, false, 7);
    add_steps("changed_run/" + nodes, by_echelon(length), true, false, 7);
    benchmark::RegisterBenchmark("first_run/" + nodes, first_run, length)
        ->Iterations(1)
        ->Repetitions(7)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }
  benchmark::RegisterBenchmark("many_runs/echelon", many_runs)->Iterations(100'000);
}
