#include <echelon/hierarchy.hpp>

template <int Exponent>
struct power {
  template <class H>
  __device__ void operator()(H h, unsigned* x, unsigned n) const {
    static_assert(H::static_count(echelon::thread, echelon::block) != echelon::dynamic);
    for (const unsigned i : h.stride(n)) {
      unsigned product = 1;
      for (int k = 0; k < Exponent; ++k) product *= i;
      x[i] = product;
    }
  }
};
