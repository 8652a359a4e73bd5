// Stream compaction: keeps the odd values, in order, in one cooperative launch.
#include <algorithm>
#include <iterator>

#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon.collectives;
#else
#include <echelon/collectives.hpp>
#include <echelon/echelon.hpp>
#endif

namespace ec = echelon;

/// Each block takes `chunk` consecutive values. It counts what it keeps, learns from the other
/// blocks' counts where that goes, and then writes it.
struct compaction {
  __device__ static bool keeps(unsigned value) { return value % 2 == 1; }

  __device__ void operator()(auto h, const unsigned* in, unsigned n, unsigned chunk,
                             unsigned* counts, unsigned* out, unsigned* total) const {
    const auto block = h.template rank_as<unsigned>(ec::block);
    const unsigned start = min(block * chunk, n);
    const unsigned size = min(chunk, n - start);
    in += start;

    unsigned kept = 0;
    for (const unsigned i : h.stride(size, ec::thread, ec::block)) kept += keeps(in[i]) ? 1U : 0;
    kept = ec::reduce(h, ec::block, kept);
    if (h.is_first(ec::thread, ec::block)) counts[block] = kept;
    h.sync(ec::grid);

    unsigned next = 0;
    for (const unsigned other : h.stride(block, ec::thread, ec::block)) next += counts[other];
    next = ec::reduce(h, ec::block, next);

    // [scan]
    const unsigned threads = h.count(ec::thread, ec::block);
    for (unsigned tile = 0; tile < size; tile += threads) {  // every thread takes every turn
      const unsigned i = tile + h.rank(ec::thread, ec::block);
      const unsigned mine = i < size && keeps(in[i]) ? 1 : 0;
      const unsigned place = ec::exclusive_scan(h, ec::block, mine, next);
      if (mine == 1) out[place] = in[i];
      next = ec::broadcast(h, ec::block, place + mine, threads - 1);
    }
    // [end]
    if (block == h.count(ec::block) - 1 && h.is_first(ec::thread, ec::block)) *total = next;
  }
};

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  const unsigned n = 3'000'017;
  const std::vector<unsigned> values = common::sample<unsigned>(n, 100'003);
  const common::device_array<unsigned> in(values);
  const common::device_array<unsigned> out(n);
  const common::device_array<unsigned> total(1);

  const auto block = ec::make_config(ec::block_dims<256>(), {.cooperative = true});
  const auto config = ec::fill_device(cudaStreamLegacy, block, compaction{}, in.data(), n, n,
                                      out.data(), out.data(), total.data());
  const auto blocks = config.hierarchy.count_as<unsigned>(ec::block);
  const common::device_array<unsigned> counts(blocks);
  ec::launch(cudaStreamLegacy, config, compaction{}, in.data(), n, (n + blocks - 1) / blocks,
             counts.data(), out.data(), total.data());

  std::vector<unsigned> expected;
  std::ranges::copy_if(values, std::back_inserter(expected), [](unsigned x) { return x % 2 == 1; });
  std::vector<unsigned> got = out.to_host();
  got.resize(total.to_host()[0]);
  return common::verdict("compaction", got == expected);
} catch (const std::exception& error) {
  return common::failure(error);
}
