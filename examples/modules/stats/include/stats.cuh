#pragma once

// Statistics of a row that a block of `Threads` holds, one value to a thread. Each function may be
// called once in a kernel, or again after a barrier.

#include <thrust/binary_search.h>
#include <thrust/complex.h>
#include <thrust/execution_policy.h>

#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <echelon/echelon.hpp>

namespace stats {

/// The row's sum, in every thread.
template <int Threads, class T>
__device__ T total(T value) {
  using reduce = cub::BlockReduce<T, Threads>;
  __shared__ typename reduce::TempStorage storage;
  __shared__ cub::Uninitialized<T> result;
  const T sum = reduce(storage).Sum(value);
  if (threadIdx.x == 0) result.Alias() = sum;
  __syncthreads();
  return result.Alias();
}

/// The sum up to and including this thread's value.
template <int Threads, class T>
__device__ T running_total(T value) {
  using scan = cub::BlockScan<T, Threads>;
  __shared__ typename scan::TempStorage storage;
  scan(storage).InclusiveSum(value, value);
  return value;
}

/// The value that sorting the row would bring to this thread.
template <int Threads, class T>
__device__ T sorted(T value) {
  using sort = cub::BlockRadixSort<T, Threads, 1>;
  __shared__ typename sort::TempStorage storage;
  T keys[] = {value};
  sort(storage).Sort(keys);
  return keys[0];
}

/// How many of the `n` ascending values are below `value`.
template <class T>
__device__ int count_below(const T* ascending, int n, T value) {
  return static_cast<int>(thrust::lower_bound(thrust::seq, ascending, ascending + n, value) -
                          ascending);
}

/// The size of the row's Fourier coefficient for a number of cycles.
template <int Threads>
__device__ float amplitude(float value, int cycles) {
  const auto step = static_cast<float>(cycles * static_cast<int>(threadIdx.x) % Threads);
  return thrust::abs(total<Threads>(value * thrust::polar(1.0F, step * -6.2831853F / Threads)));
}

}  // namespace stats
