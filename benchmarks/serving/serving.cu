// What new lengths of an RMS norm cost a service, with a cold cache and no worker started.
#include <chrono>
#include <echelon/collectives.hpp>
#include <echelon/jit.hpp>
#include <thread>

#include "../compiling.hpp"
#include "served_rows.hpp"
#include "serving_source.embedded.hpp"
// It needs those.
#include "kernels/serving.cuh"

namespace ec = echelon;
namespace jit = echelon::jit;

namespace {

using serving::bf16;

/// The same norm by hand. It knows that its rows are aligned.
constexpr auto plain_source = R"(#include <cuda_bf16.h>
struct alignas(16) pack { __nv_bfloat16 at[8]; };
template <unsigned N>
__global__ void __launch_bounds__(256) rms(const pack* in, const pack* gain, pack* out, unsigned) {
  constexpr unsigned packs = N / 8, runs = (packs + 255) / 256;
  __shared__ float sums[8];
  pack x[runs] = {}, g[runs];
  float squares = 0;
  for (unsigned k = 0, at = threadIdx.x; k < runs; ++k, at += 256) {
    if (at < packs) x[k] = in[1ULL * blockIdx.x * packs + at], g[k] = gain[at];
  }
  for (const pack& run : x) for (const float v : run.at) squares += v * v;
  for (int step = 16; step > 0; step /= 2) squares += __shfl_xor_sync(~0U, squares, step);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = squares;
  __syncthreads();
  squares = 0;
  for (const float sum : sums) squares += sum;
  const float scale = rsqrtf(squares * (1.F / N) + 1e-5F);
  for (unsigned k = 0, at = threadIdx.x; k < runs; ++k, at += 256) {
    for (int i = 0; i < 8; ++i) x[k].at[i] = float(x[k].at[i]) * scale * float(g[k].at[i]);
    if (at < packs) out[1ULL * blockIdx.x * packs + at] = x[k];
  }
})";

double seconds_of(auto work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// A program of which nothing is cached, and no worker has a precompiled header.
struct service {
  const common::served_rows data{32};
  const jit::program program{unseen(std::string(serving_source)),
                             {.pre_include = {"cuda_bf16.h", "echelon/collectives.hpp"}}};

  service() {
    start_cold(jit::get_workers());
    step(serving::rms_any_length{}, 8);
  }

  [[nodiscard]] auto shape() const { return ec::grid_dims(data.rows) & ec::block_dims<256>(); }

  void launch(const auto& kernel, unsigned n) const {
    const bf16 *in = data.in.data(), *gain = data.gain.data();
    ec::launch(nullptr, shape(), kernel, in, gain, data.out.data(), n);
  }

  void step(const auto& kernel, unsigned n) const {
    launch(kernel, n);
    ec::check(cudaDeviceSynchronize());
  }

  /// Gives the host's time in the launches, and waits for the GPU after each.
  double each_length(const auto& rms) const {
    double host = 0;
    for (const unsigned n : common::served_lengths()) {
      host += seconds_of([&] { launch(rms(n), n); });
      ec::check(cudaDeviceSynchronize());
    }
    return host;
  }

  void check(unsigned n = common::served_lengths().back()) const {
    if (!data.are_normalized(n)) throw std::runtime_error("a norm is wrong");
  }
};

/// Each length twice. The second launch comes when its code is ready, and has to load it.
double in_launches(const service& own, const auto& rms) {
  const double first = own.each_length(rms);
  while (rms.statistics().pending > 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  const double second = own.each_length(rms);
  own.check();
  return first + second;
}

double until_specialized(const service& own) {
  const double all = seconds_of([&] {
    const jit::kernel_template rms =
        own.program.kernel_template("serving::rms").with_fallback(serving::rms_any_length{});
    own.each_length(rms);
    rms.wait();
    own.each_length(rms);
  });
  own.check();
  return all;
}

/// The mean over all lengths but the first, of the compile, the load and a launch.
double later_length(const service& own, const auto& rms) {
  const std::vector<unsigned> lengths = common::served_lengths();
  own.step(rms(lengths[0]), lengths[0]);
  const double all = seconds_of([&] {
    for (const unsigned n : std::span(lengths).subspan(1)) own.step(rms(n), n);
  });
  own.check();
  return all / static_cast<double>(lengths.size() - 1);
}

std::string plain_name(unsigned n) { return "rms<" + std::to_string(n) + '>'; }

void add_row(const char* name, int repetitions, double (*seconds)(const service&)) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the benchmark library owns it
  benchmark::RegisterBenchmark(name,
                               [=](benchmark::State& state) {
                                 for ([[maybe_unused]] auto _ : state)
                                   state.SetIterationTime(seconds(service()));
                               })
      ->Iterations(1)
      ->Repetitions(repetitions)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

void print_sizes() {
  const service own;
  const bf16* const none = nullptr;
  for (const unsigned n : {2048U, 4096U, 8168U}) {
    const jit::object_code ours = own.program.specialize("serving::rms", n)
                                      .compile(own.shape(), none, none, own.data.out.data(), n);
    const jit::object_code plain = jit::program(plain_source).compile_runnable({plain_name(n)});
    std::printf("For rows of %u, the cubin has %zu bytes, and the plain kernel's %zu.\n", n,
                ours.bytes().size(), plain.bytes().size());
  }
}

}  // namespace

void add_benchmarks(bool has_gpu) {
  if (!has_gpu) return;
  use_empty_cache();
  print_sizes();
  add_row("in_launches/fallback", 5, [](const service& own) {
    return in_launches(
        own, own.program.kernel_template("serving::rms").with_fallback(serving::rms_any_length{}));
  });
  add_row("in_launches/waiting", 2, [](const service& own) {
    return in_launches(own, own.program.kernel_template("serving::rms"));
  });
  add_row("all_lengths/echelon", 5, until_specialized);
  add_row("later_length/echelon", 2, [](const service& own) {
    return later_length(own, own.program.kernel_template("serving::rms"));
  });
  add_row("later_length/plain", 2, [](const service& own) {
    const jit::program plain(unseen(plain_source));
    return later_length(own, [&](unsigned n) { return plain.kernel(plain_name(n)); });
  });
}
