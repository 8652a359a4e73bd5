#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <echelon/tiles.hpp>

template <int Add>
struct axpy {
  __device__ void operator()(auto h, const float* x, float* y, float a, int n) const {
    for (const int i : h.stride(n)) y[i] = a * x[i] + Add;
  }
};

__global__ void mangled(const float* x, float* y, float a, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] = a * x[i] + 7;
}

extern "C" __global__ void bare(const float* x, float* y, float a, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] = a * x[i] + 7;
}

template <class T>
struct copy_first {
  __device__ void operator()(auto, const T* from, T* to) const { *to = *from; }
};

struct describe {
  __device__ void operator()(auto h, long long* out, const float* absent, bool flag,
                             unsigned long long large) const {
    if (!h.is_first()) return;
    unsigned bytes = 0;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    const long long all[] = {gridDim.x,         gridDim.y,  gridDim.z,
                             blockDim.x,        blockDim.y, bytes,
                             absent == nullptr, flag,       static_cast<long long>(large >> 1)};
    for (const long long any : all) *out++ = any;
  }
};

template <int Turns, bool Fits = true>
struct spin {
  static_assert(Fits, "does not fit");
  __device__ void operator()(auto, float* y) const {
    for (int turn = 0; turn < Turns; ++turn) __nanosleep(10000);
    *y += 1;
  }
};
