#include <echelon/echelon.hpp>
#include <iostream>

namespace ec = echelon;

__global__ void square(unsigned* x, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = i * i;
}

int main() try {
  const unsigned n = 1000;
  const auto h = ec::block_dims<256>() & ec::cover(n);
  std::cout << h << '\n';

  unsigned* x = nullptr;
  ec::check(cudaMallocManaged(&x, n * sizeof *x));
  ec::launch(nullptr, h, square, x, n);
  ec::check(cudaDeviceSynchronize());
  std::cout << "x[999] is " << x[999] << '\n';

  try {
    ec::launch(nullptr, ec::block_dims(2000) & ec::cover(n), square, x, n);
  } catch (const ec::launch_error& refusal) {
    std::cout << refusal.what() << '\n';
  }
} catch (const ec::error& error) {
  std::cout << error.what() << '\n';
  return 1;
}
