#include <echelon/echelon.hpp>
#include <echelon/grid_value.hpp>
#include <iostream>

namespace ec = echelon;

/// y = a x + y, and the sum of the new y's squares.
struct step_and_measure {
  template <class H>
  __device__ void operator()(H h, float a, const float* x, float* y, int n,
                             ec::grid_reducer<float> squares) const {
    const auto step = [=](float from_x, float from_y) { return a * from_x + from_y; };
    float mine = 0;
    for (const auto t : ec::tiles<4>(h, ec::grid, n)) {
      const auto next = ec::map(step, t.load(x), t.load(y));
      t.store(y, next);
      mine = t.fold(mine, ec::map([](float v) { return v * v; }, next));
    }
    squares.add(h, mine);
  }
};

/// Divides y by its length.
struct normalize {
  template <class H>
  __device__ void operator()(H h, float* y, int n, ec::grid_result<float> squares) const {
    const float length = sqrtf(squares.get(h));
    for (const auto t : ec::tiles<4>(h, ec::grid, n))
      t.store(y, ec::map([=](float v) { return v / length; }, t.load(y)));
  }
};

int main() try {
  const int n = 10'000;
  float* x = nullptr;
  float* y = nullptr;
  ec::check(cudaMallocManaged(&x, n * sizeof *x));
  ec::check(cudaMallocManaged(&y, n * sizeof *y));
  for (int i = 0; i < n; ++i) {
    x[i] = 1;
    y[i] = 3;
  }

  ec::grid_value<float> squares;
  const auto h = ec::block_dims<256>() & ec::cover(n).per_thread(4).resident();
  ec::launch(nullptr, h, step_and_measure{}, 2.F, x, y, n, squares);
  ec::launch(nullptr, h, normalize{}, y, n, squares.result());
  const float total = squares.get(nullptr);
  std::cout << "The squares add up to " << total << ", and y[0] is " << y[0] << '\n';
} catch (const ec::error& error) {
  std::cout << error.what() << '\n';
  return 1;
}
