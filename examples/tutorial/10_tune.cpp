#include <cuda_runtime_api.h>

#include <echelon/jit.hpp>
#include <iostream>
#include <vector>

#include "power_source.embedded.hpp"

namespace ec = echelon;

int main() try {
  const unsigned n = 10'000'000;
  void* memory = nullptr;
  ec::check(cudaMallocManaged(&memory, n * sizeof(unsigned)));
  auto* x = static_cast<unsigned*>(memory);

  const auto cube = ec::jit::program(power_source).specialize("power", 3);
  const auto run = [&](const auto& to, int threads) {
    ec::launch(to, ec::block_dims(threads) & ec::cover(n).per_thread(4), cube, x, n);
  };
  const auto tuned = ec::jit::tune(nullptr, "cubes", std::vector{32, 128, 512, 2000}, run);
  std::clog << tuned;

  run(nullptr, tuned.best());
  ec::check(cudaDeviceSynchronize());
  std::cout << tuned.ranked.size() << " sizes were timed, and " << tuned.failed.size()
            << " was refused. x[10] is " << x[10] << '\n';
} catch (const ec::error& error) {
  std::cout << error.what() << '\n';
  return 1;
}
