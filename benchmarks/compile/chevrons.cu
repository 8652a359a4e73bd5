template <int Threads>
__global__ void scale(float* x, int n) {
  const int i = static_cast<int>(blockIdx.x * Threads + threadIdx.x);
  if (i < n) x[i] *= 2;
}

template <int Threads>
void launch_shape(cudaStream_t stream, float* x, int n) {
  scale<Threads><<<static_cast<unsigned>((n + Threads - 1) / Threads), Threads, 0, stream>>>(x, n);
}

#include "shapes.cuh"
