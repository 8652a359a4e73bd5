#include <cuda/launch>

struct scale {
  template <class Config>
  __device__ void operator()(Config config, float* x, int n) const {
    const int i = static_cast<int>(cuda::gpu_thread.rank(cuda::grid, config));
    if (i < n) x[i] *= 2;
  }
};

template <int Threads>
void launch_shape(cudaStream_t stream, float* x, int n) {
  cuda::launch(cuda::stream_ref(stream), cuda::distribute<Threads>(n), scale{}, x, n);
}

#include "shapes.cuh"
