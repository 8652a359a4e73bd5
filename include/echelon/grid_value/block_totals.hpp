#pragma once

// A reduce over the grid: each block leaves its total, and someone combines those in order.

#include <echelon/collectives.hpp>
#include <echelon/grid_value/memory.hpp>
#include <echelon/grid_value/ordering.hpp>

namespace echelon::ECHELON_DETAIL {

/// A block's part in one call. `W` is the type that values are combined in.
template <class H, class W, class Op>
struct block_totals {
  using cell = words_of<W>;

  const H& h;
  Op op;
  grid_memory<word_count<W>>* memory;
  cell* partials;
  u32 blocks = static_cast<u32>(h.count(block_level{}, grid_level{}));
  u32 block = static_cast<u32>(h.rank(block_level{}, grid_level{}));
  bool leads = h.is_first(thread_level{}, block_level{});

  __device__ __forceinline__ W in_block(const W& value) const {
    if constexpr (has_neutral<W, Op>)
      return detail::reduce_promptly(h, block_level{}, value, op);
    else
      return echelon::reduce(h, block_level{}, value, op);
  }

  /// All threads of the block combine the totals of all blocks.
  __device__ __forceinline__ W of_all(const cell* totals) const {
    const u32 threads = h.count(thread_level{}, block_level{});
    const u32 rank = h.rank(thread_level{}, block_level{});
    subtotals<W, Op> combine{op};
    auto sum = combine.none();
    if constexpr (has_neutral<W, Op>) {
      // All loads of a round are on their way at once.
      constexpr u32 round = 8;
      for (u32 first = rank; first < blocks; first += round * threads) {
        cell got[round];
#pragma unroll
        for (u32 k = 0; k < round; ++k) {
          got[k] = detail::recast<cell>(combine.none());
          if (first + k * threads < blocks) got[k] = totals[first + k * threads];
        }
#pragma unroll
        for (const cell& each : got) sum = combine(sum, detail::recast<W>(each));
      }
      return in_block(sum);
    } else {
      const u32 each = (blocks - 1) / threads + 1;
      for (u32 at = rank * each; at < (rank + 1) * each && at < blocks; ++at)
        sum = combine(sum, combine.of(detail::value_in<W>(totals[at])));
      return combine.value_of(echelon::reduce(h, block_level{}, sum, combine));
    }
  }

  __device__ __forceinline__ void keep(const W& total) const {
    memory->totals.at[0] = detail::recast<cell>(total);
    memory->totals.status.count = 1;
  }

  __device__ __forceinline__ void leave_for_reader(const W& value) const {
    const W own = in_block(value);
    if (!leads) return;
    memory->totals.at[block] = detail::recast<cell>(own);
    if (block == 0) memory->totals.status.count = blocks;
    detail::count_up(&memory->totals.status.absent, block == 0 ? 1 - blocks : 1);
  }

  /// The block that comes last works out the total.
  template <class Then>
  __device__ __forceinline__ void finish_last(const W& value, Then then) const {
    const W own = in_block(value);
    h.sync(block_level{});
    bool is_last = false;
    if (leads) {
      partials[block] = detail::recast<cell>(own);
      is_last = detail::arrives_last(&memory->totals.status.absent, blocks);
    }
    if (__syncthreads_or(is_last) == 0) return;
    const W total = of_all(partials);
    if (!leads) return;
    keep(total);
    then(total);
  }

  /// Each block works it out. Two calls in a row use different halves of `partials`, since some
  /// blocks may still read one when others write the next.
  __device__ __forceinline__ W finish_together(const W& value) const {
    const bool is_odd = leads && detail::peek(&memory->barrier) >= barrier_phase;
    const W own = in_block(value);
    h.sync(block_level{});
    if (leads) {
      partials[(is_odd ? blocks : 0) + block] = detail::recast<cell>(own);
      await_blocks(&memory->barrier, arrive_at(&memory->barrier, blocks, block == 0));
    }
    const bool was_odd = __syncthreads_or(is_odd) != 0;
    const W total = of_all(partials + (was_odd ? blocks : 0));
    if (leads && block == 0) keep(total);
    return total;
  }
};

}  // namespace echelon::ECHELON_DETAIL
