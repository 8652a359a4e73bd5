#include <cuda_runtime_api.h>

#include <echelon/jit.hpp>
#include <iostream>

#include "power_source.embedded.hpp"

namespace ec = echelon;

int main() try {
  const unsigned n = 1000;
  void* memory = nullptr;
  ec::check(cudaMallocManaged(&memory, n * sizeof(unsigned)));
  auto* x = static_cast<unsigned*>(memory);

  const ec::jit::program program(power_source);
  for (int exponent = 2; exponent <= 4; ++exponent) {
    const auto power = program.specialize("power", exponent);
    ec::launch(nullptr, ec::block_dims(128) & ec::cover(n).per_thread(4), power, x, n);
    ec::check(cudaDeviceSynchronize());
    std::cout << "power<" << exponent << "> of 10 is " << x[10] << '\n';
  }
} catch (const ec::error& error) {
  std::cout << error.what() << '\n';
  return 1;
}
