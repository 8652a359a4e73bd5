#include <echelon/echelon.hpp>
#include <iostream>

namespace ec = echelon;

/// Marks each element with the rank of the thread that took it.
struct sign {
  template <class H>
  __device__ void operator()(H h, unsigned* owner, int n) const {
    static_assert(H::static_count(ec::thread, ec::block) <= 32, "sign needs a small static block");
    for (const int i : h.stride(n)) owner[i] = static_cast<unsigned>(h.rank());
  }
};

int main() try {
  const int n = 10;
  unsigned* owner = nullptr;
  ec::check(cudaMallocManaged(&owner, n * sizeof *owner));

  const auto show = [&](auto h) {
    ec::launch(nullptr, h, sign{}, owner, n);
    ec::check(cudaDeviceSynchronize());
    std::cout << h << ':';
    for (int i = 0; i < n; ++i) std::cout << ' ' << owner[i];
    std::cout << '\n';
  };
  show(ec::block_dims<4>() & ec::cover(n));
  show(ec::block_dims<4>() & ec::grid_dims(1));
} catch (const ec::error& error) {
  std::cout << error.what() << '\n';
  return 1;
}
