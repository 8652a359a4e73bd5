#pragma once

// The kernels of the random programs. NVRTC compiles this file too.

namespace mixing {

inline constexpr unsigned cells = 1024;

/// What this launch is, as the hardware has it.
__device__ inline unsigned launch_mark() {
  unsigned cluster = 0;
  unsigned clusters = 0;
  unsigned shared = 0;
#if __CUDA_ARCH__ >= 900
  asm("mov.u32 %0, %%nclusterid.x;" : "=r"(clusters));
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(cluster));
#endif
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared));
  return (((clusters * 1021 + gridDim.x) * 1031 + blockDim.x) * 1033 + cluster) * 1039 + shared;
}

/// Leaves a result that any change in the launch, or in its order, would change. It lets the next
/// kernel start at once, and is slow, so that a missing edge shows.
__device__ inline void mix(unsigned* out, const unsigned* in, unsigned value, unsigned kernel) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  for (const long long end = clock64() + value % 4 * 4000LL; clock64() < end;) {
  }
  const unsigned mark = (launch_mark() * 1049 + value) * 1051 + kernel;
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < cells; i += gridDim.x * blockDim.x)
    out[i] = out[i] * 31 + in[(i + 77) % cells] + mark;
}

struct functor {
  __device__ void operator()(auto, unsigned* out, const unsigned* in, unsigned value) const {
    mix(out, in, value, 1);
  }
};

#ifdef __CUDACC_RTC__
__global__ void at_run_time(unsigned* out, const unsigned* in, unsigned value) {
  mix(out, in, value, 2);
}

// Here, since clang leaves __cluster_dims__ out.
__global__ void __cluster_dims__(2, 1, 1)
    in_pairs(unsigned* out, const unsigned* in, unsigned value) {
  mix(out, in, value, 3);
}
#endif

}  // namespace mixing
