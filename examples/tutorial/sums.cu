module;

#include <echelon/module.hpp>

#include <cub/block/block_reduce.cuh>

export module sums;

export import echelon;

export struct sum_ranks {
  template <class H>
  __device__ void operator()(H h, unsigned* sum) const {
    using reduce = cub::BlockReduce<unsigned, H::static_count(echelon::thread, echelon::block)>;
    __shared__ typename reduce::TempStorage storage;
    const unsigned part = reduce(storage).Sum(static_cast<unsigned>(h.rank()));
    if (threadIdx.x == 0) atomicAdd(sum, part);
  }
};
