// Kernels that are written with tiles, against the best that plain CUDA and CUB give.
#include <algorithm>
#include <map>

#include "common.hpp"
#include "contest.hpp"

namespace contest {
namespace {

using echelon::check;

constexpr std::size_t elements = (std::size_t{1} << 29) + 4096;

__global__ void scatter(bf16* to, unsigned seed) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < elements;
       i += std::size_t{gridDim.x} * blockDim.x) {
    unsigned bits = (static_cast<unsigned>(i) + seed) * 2654435761U;
    bits = (bits ^ bits >> 15) * 2246822519U;
    const float uniform = static_cast<float>(bits >> 8) / 0x1p23F - 1;
    to[i] = 4 * uniform * uniform * uniform;
  }
}

bf16* allocate(unsigned seed) {
  bf16* made = nullptr;
  check(cudaMalloc(&made, elements * sizeof(bf16)));
  scatter<<<4096, 256>>>(made, seed);
  check(cudaDeviceSynchronize());
  return made;
}

template <class T>
__global__ void compare(const T* got, const T* expected, std::size_t count, float slack,
                        int* differs) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
       i += std::size_t{gridDim.x} * blockDim.x) {
    const auto want = static_cast<float>(expected[i]);
    const float allowed = slack == 0 ? 0 : fmaxf(slack, fabsf(want) / 50);
    if (!(fabsf(static_cast<float>(got[i]) - want) <= allowed)) *differs = 1;
  }
}

__global__ void __launch_bounds__(256) copy(const uint4* __restrict__ in, uint4* __restrict__ out) {
  const std::size_t i = std::size_t{blockIdx.x} * 256 + threadIdx.x;
  out[i] = __ldg(in + i);  // clang would split a plain copy in two
}

double seconds_each(const launcher& launch, int times) {
  cudaGraphExec_t graph = repeated(launch, times, cudaStreamPerThread);
  double all[3];
  for (double& one : all) one = seconds_of(graph, cudaStreamPerThread) / times;
  check(cudaGraphExecDestroy(graph));
  std::ranges::sort(all);
  return all[1];
}

void require_right(const row& of, const std::string& form, const launcher& launch) {
  if (!form.starts_with("copy") && !of.passes(launch))
    throw std::runtime_error(of.name + '/' + form + " gives a wrong result");
}

}  // namespace

const arrays& memory() {
  static const arrays made{allocate(1), allocate(1U << 30), allocate(3),
                           allocate(4), allocate(5),        allocate(6)};
  return made;
}

std::vector<entry> copies_of(std::size_t bytes) {
  const arrays m = memory();
  const auto by_driver = [=](cudaStream_t on) {
    check(cudaMemcpyAsync(m.out, m.first, bytes, cudaMemcpyDefault, on));
  };
  const auto by_kernel = [=](cudaStream_t on) {
    copy<<<static_cast<unsigned>(bytes / sizeof(uint4) / 256), 256, 0, on>>>(
        reinterpret_cast<const uint4*>(m.first), reinterpret_cast<uint4*>(m.out));
  };
  return {{"copy", "cudaMemcpyAsync", by_driver}, {"copy", "kernel", by_kernel}};
}

template <class T>
bool agree(const T* got, const T* expected, std::size_t count, float slack) {
  const common::device_array<int> differs(1);
  compare<<<4096, 256>>>(got, expected, count, slack, differs.data());
  check(cudaGetLastError());
  return differs.to_host()[0] == 0;
}

template bool agree(const bf16*, const bf16*, std::size_t, float);
template bool agree(const __half*, const __half*, std::size_t, float);
template bool agree(const float*, const float*, std::size_t, float);
template bool agree(const signed char*, const signed char*, std::size_t, float);
template bool agree(const unsigned*, const unsigned*, std::size_t, float);

}  // namespace contest

void add_benchmarks(bool has_gpu) {
  using namespace contest;
  if (!has_gpu) return;
  std::vector<row> all;
  for (const auto add : {add_elementwise, add_norms, add_activations, add_extremes, add_untuned})
    add(all);

  std::vector<std::function<void()>> once_compiled;
  for (const row& one : all) {
    // A graph lasts about a millisecond.
    const double first = seconds_each(one.entries.front().launch, 1);
    const int times = std::clamp(static_cast<int>(1e-3 / first), 4, 200);
    const auto add = [&one, times](const std::string& form, const launcher& launch) {
      add_gpu_benchmark(one.name + '/' + form, launch, times, 15);
    };

    std::map<std::string, std::pair<double, const entry*>> best;
    std::printf("%s:", one.name.c_str());
    for (const entry& tried : one.entries) {
      require_right(one, tried.form + ' ' + tried.shape, tried.launch);
      const std::pair result{seconds_each(tried.launch, times), &tried};
      std::printf(" %s %s %.2f;", tried.form.c_str(), tried.shape.c_str(), result.first * 1e6);
      auto& so_far = best.try_emplace(tried.form, result).first->second;
      so_far = std::min(so_far, result);
    }
    std::puts("");

    for (const auto& [form, result] : best) {
      add(form, result.second->launch);
#ifndef __clang__
      // NVRTC is nvcc's compiler, so its peers are those that nvcc built.
      if (!result.second->specialize) continue;
      once_compiled.emplace_back([&one, add, launch = result.second->specialize()] {
        require_right(one, "specialized", launch);
        add("specialized", launch);
      });
#endif
    }
  }
  for (const auto& finish : once_compiled) finish();
}
