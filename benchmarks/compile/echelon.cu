#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

struct scale {
  template <class H>
  __device__ void operator()(H h, float* x, int n) const {
    const int i = static_cast<int>(h.rank());
    if (i < n) x[i] *= 2;
  }
};

template <int Threads>
void launch_shape(cudaStream_t stream, float* x, int n) {
  echelon::launch(stream, echelon::block_dims<Threads>() & echelon::cover(n), scale{}, x, n);
}

#include "shapes.cuh"
