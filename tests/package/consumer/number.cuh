#pragma once

#include <echelon/hierarchy.hpp>

struct number {
  template <class H>
  __device__ void operator()(H h, unsigned* out) const {
    out[h.rank()] = h.rank(echelon::thread, echelon::block) + 1;
  }
};
