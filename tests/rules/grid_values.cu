// As rules.cu, for grid values.
#ifdef ECHELON_IMPORT
import echelon.collectives;
#else
#include <echelon/echelon.hpp>
#include <echelon/grid_value.hpp>
#endif

namespace ec = echelon;

#ifdef BREAK_scan_in_tall_clusters  // clusters lie along x
using shape = decltype(ec::grid_dims(1) & ec::cluster_dims<2, 2>() & ec::block_dims<256>());
#else
using shape = decltype(ec::grid_dims(1) & ec::cluster_dims(2) & ec::block_dims<256>());
#endif

__global__ void whole(shape h, const float* in, float* out, int n,
                      [[maybe_unused]] ec::grid_reducer<float> sum,
                      [[maybe_unused]] ec::grid_reducer<int> count,
                      [[maybe_unused]] ec::grid_reducer<long> other) {
  for (const auto t : ec::tiles<4, 8>(h, ec::grid, n)) {
    const auto x = t.load(in);
#ifdef BREAK_grid_scan_that_narrows  // of a number that it holds
    t.store(out, count.scan(t, x).before);
#elif defined(BREAK_grid_scan_of_a_block)  // the tiles of a loop over tiles(h, grid, n)
    const auto own = ec::tile<4>(h, ec::block, n);
    t.store(out, x), own.store(out, sum.scan(own, own.load(in)).before);
#elif defined(BREAK_add_that_narrows)      // does not hold this number
    t.store(out, x), count.add(h, 1.5);
#elif defined(BREAK_store_if_with_floats)  // store_if counts
    sum.store_if(t, out, x, x);
#else
    t.store(out, sum.scan(t, x, 1).before);
    count.store_if(t, out, x, x);
    other.store_if(t, reinterpret_cast<short*>(out), x, x);
#endif
  }
}

struct holder {
  ec::grid_result<float> total;
  __device__ void operator()(auto h, float* out) const { *out = total.get(h); }
};

struct adds_one {
  __device__ void operator()(auto h, ec::grid_reducer<float> sum) const { sum.add(h, 1); }
};

void hold([[maybe_unused]] const ec::grid_value<float>& sum) {
#ifdef BREAK_result_as_a_member  // works only as an argument
  ec::launch(nullptr, shape{}, holder{sum.result()}, nullptr);
#elif defined(BREAK_const_grid_value)  // To read one, pass its result()
  ec::launch(nullptr, shape{}, adds_one{}, sum);
#endif
}
