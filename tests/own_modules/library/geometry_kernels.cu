module;

#include <echelon/module.hpp>

export module geometry:kernels;

import :square;

export namespace geometry {

// Only this file's own code uses these, which needs no separable compilation.
__constant__ int margin;
__device__ int launches;

void set_margin(int value) { cudaMemcpyToSymbol(margin, &value, sizeof value); }

int launches_so_far() {
  int count = 0;
  cudaMemcpyFromSymbol(&count, launches, sizeof count);
  return count;
}

int* allocate() {
  int* memory = nullptr;
  cudaMalloc(&memory, sizeof *memory);
  return memory;
}

__global__ void add_margins(int* values) {
  values[threadIdx.x] += margin;
  if (threadIdx.x == 0) ++launches;
}

template <int Times>
__global__ void scale_all(int* values) {
  values[threadIdx.x] = scaled<Times>(values[threadIdx.x]);
}

struct areas {
  template <class H>
  __device__ void operator()(H h, int* values) const {
    values[h.rank()] = square{values[h.rank()]}.area();
  }
};

/// The importer launches an instantiation that this file has made.
inline void triple(int* values, unsigned n) { scale_all<3><<<1, n>>>(values); }

void take_areas(int* values, unsigned n);

}  // namespace geometry
