// As rules.cu, for tiles.
#ifdef ECHELON_IMPORT
import echelon.collectives;
#else
#include <echelon/collectives.hpp>
#include <echelon/echelon.hpp>
#endif

namespace ec = echelon;

__global__ void tiled(decltype(ec::grid_dims(1) & ec::block_dims<64>()) h, const float* in,
                      [[maybe_unused]] float* out, int n) {
  const auto t = ec::tile<4, 2>(h, ec::block, n);
  [[maybe_unused]] const auto x = t.load(in);
  [[maybe_unused]] const auto product = [](float a, float b) { return a * b; };
#ifdef BREAK_map_of_two_shapes  // come from tiles of one width, number of runs and level
  t.store(out, ec::map(product, x, ec::tile<8>(h, ec::block, n).load(in)));
#elif defined(BREAK_map_of_two_sizes)           // come from tiles of one width
  t.store(out, ec::map(product, x, ec::values<float, 4>{}));
#elif defined(BREAK_store_of_another_tile)      // a tile of another width, number of runs or level
  ec::tile<4, 2>(h, ec::warp, n).store(out, x);
#elif defined(BREAK_store_to_const)             // cannot store through a pointer to const
  t.store(in, x);
#elif defined(BREAK_map_for_its_effect)         // the function of a map returns a value
  static_cast<void>(ec::map([=](float v) { atomicAdd(out, v); }, x));
#elif defined(BREAK_fold_that_narrows)          // does not hold these numbers
  *out = float(t.fold(0, x, ec::plus{}));
#elif defined(BREAK_scan_with_no_identity)      // give this scan a first value
  *out = ec::scan(t, x, {}, product).total;
#elif defined(BREAK_tile_of_no_runs)            // width and runs are at least 1
  static_cast<void>(ec::tile<4, 0>(h, ec::block, n));
#elif defined(BREAK_values_without_their_tile)  // as in reduce(t, values)
  *out = ec::reduce(h, ec::block, x)[0];
#elif defined(BREAK_ballot_of_a_block)          // its level is at most a warp
  *out = float(ec::ballot(h, ec::block, n > 0));
#else
  t.store(out, ec::map(product, x, ec::values<float, 8>{}));
  *out = t.fold(0.F, x) + ec::scan(t, x, 1, product).total;
  *out += float(ec::ballot(h, ec::warp, n > 0));
  const auto later = [](float2, float2 right) { return right; };
  *out += ec::exclusive_scan(h, ec::warp, float2{1, 2}, {3, 4}, later).x;
  *out += ec::exclusive_scan(h, ec::warp, float2{1, 2}, {}, later).x;
  *out += ec::scan(t, t.indexed(x), {0, 0}, ec::maximum{}).total.value;
#endif
}

int bound_for(int n) {
#ifdef BREAK_bounds_out_of_order  // bounds that ascend
  return ec::dispatch<4096, 2048>(n, [](int most) { return most; });
#else
  return ec::dispatch<2048, 4096>(n, [](int most) { return most; });
#endif
}
