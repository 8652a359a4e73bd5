#include <cstdio>

__global__ void square(unsigned* x, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = i * i;
}

int main() {
  const unsigned n = 1000;
  unsigned* x = nullptr;
  cudaError_t status = cudaMallocManaged(&x, n * sizeof *x);
  if (status == cudaSuccess) {
    square<<<(n + 255) / 256, 256>>>(x, n);
    status = cudaGetLastError();
  }
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  if (status != cudaSuccess) {
    std::puts(cudaGetErrorName(status));
    return 1;
  }
  std::printf("x[999] is %u\n", x[999]);
}
