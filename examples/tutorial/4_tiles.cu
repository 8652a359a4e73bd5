#include <echelon/echelon.hpp>
#include <iostream>

namespace ec = echelon;

/// y = a x + y
struct saxpy {
  template <class H>
  __device__ void operator()(H h, float a, const float* x, float* y, int n) const {
    const auto step = [=](float from_x, float from_y) { return a * from_x + from_y; };
    for (const auto t : ec::tiles<4>(h, ec::grid, n))
      t.store(y, ec::map(step, t.load(x), t.load(y)));
  }
};

int main() try {
  const int size = 10'000;
  float* x = nullptr;
  float* y = nullptr;
  ec::check(cudaMallocManaged(&x, size * sizeof *x));
  ec::check(cudaMallocManaged(&y, size * sizeof *y));
  for (int i = 0; i < size; ++i) {
    x[i] = static_cast<float>(i);
    y[i] = 1;
  }

  const int n = size - 3;  // from the second element on, and short of the last two
  const auto h = ec::block_dims<256>() & ec::cover(n).per_thread(4);
  ec::launch(nullptr, h, saxpy{}, 2.F, x + 1, y + 1, n);
  ec::check(cudaDeviceSynchronize());
  std::cout << h << ": " << y[0] << ' ' << y[1] << " ... " << y[n] << ' ' << y[n + 1] << '\n';
} catch (const ec::error& error) {
  std::cout << error.what() << '\n';
  return 1;
}
