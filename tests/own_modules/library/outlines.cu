module;

#include <echelon/module.hpp>

export module outlines;

export import geometry;

__global__ void outlines_kernel(int* values) {
  values[threadIdx.x] = geometry::outline({values[threadIdx.x]});
}

export void take_outlines(int* values, unsigned n) { outlines_kernel<<<1, n>>>(values); }
