module;

#include <echelon/module.hpp>

#include "outlines.hpp"

export module outlines;

export import geometry;

export __global__ void outlines_kernel(int* values) {
  extern __shared__ int lengths[];
  lengths[threadIdx.x] = geometry::outline({values[threadIdx.x]});
  values[threadIdx.x] = lengths[threadIdx.x];
}

export void take_outlines(int* values, unsigned n) {
  outlines_kernel<<<1, n, n * bytes_each>>>(values);
}
