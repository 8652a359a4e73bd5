#include <echelon/echelon.hpp>
#include <iostream>

namespace ec = echelon;

struct add {
  template <class H>
  __device__ void operator()(H h, int* x, int n, int amount) const {
    for (const int i : h.stride(n)) x[i] += amount;
  }
};

int main() try {
  const int n = 1000;
  int* x = nullptr;
  ec::check(cudaMallocManaged(&x, n * sizeof *x));
  ec::check(cudaMemset(x, 0, n * sizeof *x));
  const auto h = ec::block_dims<256>() & ec::cover(n);

  ec::graph step;
  for (int t = 1; t <= 5; ++t) {
    step.run(nullptr, [&](ec::graph::recorder& g) {
      for (int k = 0; k < 100; ++k) ec::launch(g, h, add{}, x, n, t);
    });
  }
  ec::check(cudaDeviceSynchronize());

  std::cout << "x[0] is " << x[0] << ", after " << step.statistics().builds << " build and "
            << step.statistics().updated_nodes << " updates\n";
} catch (const ec::error& error) {
  std::cout << error.what() << '\n';
  return 1;
}
