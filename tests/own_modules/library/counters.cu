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

}  // namespace counters
