#include <echelon/tiles.hpp>

template <int Exponent>
struct power {
  __device__ static unsigned of(unsigned base) {
    unsigned product = 1;
    for (int k = 0; k < Exponent; ++k) product *= base;
    return product;
  }

  template <class H>
  __device__ void operator()(H h, unsigned* x, unsigned n) const {
    static_assert(H::static_count(echelon::thread, echelon::block) != echelon::dynamic);
    for (const auto t : echelon::tiles<4>(h, echelon::grid, n))
      t.store(x, echelon::map(of, t.indices()));
  }
};
