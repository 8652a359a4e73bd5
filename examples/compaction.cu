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
  /// 1 for a value to keep, else 0.
  __device__ static unsigned keeps(unsigned value) { return value % 2; }

  __device__ void operator()(auto h, const unsigned* in, unsigned n, unsigned chunk,
                             unsigned* counts, unsigned* out, unsigned* total) const {
    const auto block = h.template rank_as<unsigned>(ec::block);
    const unsigned start = min(block * chunk, n);
    const unsigned size = min(chunk, n - start);
    in += start;

    unsigned kept = 0;
    for (const auto t : ec::tiles<4, 2>(h, ec::block, size))
      kept = t.fold(kept, ec::map(keeps, t.load(in)), ec::plus{});
    kept = ec::reduce(h, ec::block, kept);
    if (h.is_first(ec::thread, ec::block)) counts[block] = kept;
    h.sync(ec::grid);

    unsigned next = 0;
    for (const unsigned other : h.stride(block, ec::thread, ec::block)) next += counts[other];
    next = ec::reduce(h, ec::block, next);

    // [scan]
    for (const auto t : ec::tiles<4, 2>(h, ec::block, size)) {
      const auto x = t.load(in);
      const auto flags = ec::map(keeps, x);
      const auto places = ec::scan(t, flags, next);
#pragma unroll
      for (int j = 0; j < t.size(); ++j) {
        if (t.valid(j) && flags[j] == 1) out[places.before[j]] = x[j];
      }
      next = places.total;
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
