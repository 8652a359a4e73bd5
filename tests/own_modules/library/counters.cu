module;

#include <echelon/module.hpp>

export module counters;

export namespace counters {

__constant__ int step;
__device__ int total;
inline __device__ int calls;

__device__ void count() {
  atomicAdd(&total, step);
  atomicAdd(&calls, 1);
}

template <int Times>
__global__ void count_often() {
  for (int i = 0; i < Times; ++i) count();
}

inline void count_thrice() { count_often<3><<<1, 1>>>(); }

}  // namespace counters
