// Reduces and scans of tiles against the host.
#include <cstring>
#include <random>

#define TEST_COLLECTIVES
#include "support/test.hpp"
// The kernels need the import.
#include "tiles/agrees.hpp"

using kinds::composition;
using ints = kinds::numbers<int, ec::plus>;

TEST_CASE("an operation that does not commute sees a tile's elements in order", "[gpu]") {
  need_gpu();
  const auto whole = ec::grid_dims(2) & ec::block_dims<160>();
  check_combines<composition, 1, 3>(ec::thread, ec::grid_dims(1) & ec::block_dims<7>());
  check_combines<composition, 2, 2>(ec::lanes<8>, whole);
  check_combines<kinds::splicing<4>, 4, 1>(ec::block, whole);
  for (const int threads : {20, 77, 300}) {
    const auto h = ec::grid_dims(2) & ec::block_dims(threads);
    check_combines<kinds::splicing<3>, 2, 2>(ec::warp, h);
    check_combines<composition, 1, 2>(ec::block, h);
  }
}

TEST_CASE("a ready-made operation leaves out the places past the end", "[gpu]") {
  need_gpu();
  const auto whole = ec::grid_dims(2) & ec::block_dims<256>();
  check_combines<kinds::numbers<float, ec::maximum, -2000>, 4, 2>(ec::block, whole);
  check_combines<kinds::numbers<short, ec::minimum, 5>, 8, 1>(ec::warp, whole);
  check_combines<kinds::numbers<double, ec::plus>, 2, 3>(ec::lanes<16>, whole);
  for (const int threads : {50, 200, 640}) {
    const auto h = ec::grid_dims(2) & ec::block_dims(threads);
    check_combines<ints, 4, 2>(ec::warpgroup, h);
    check_combines<kinds::numbers<float, ec::minimum, 5>, 4, 1>(ec::block, h);
  }
}

TEST_CASE("a tile of a cluster is reduced and scanned", "[gpu]") {
  need_gpu(9);
  const auto h = ec::grid_dims(2) & ec::cluster_dims<3>() & ec::block_dims<72>();
  check_combines<composition, 1, 2>(ec::cluster, h);
  check_combines<kinds::numbers<float, ec::maximum, -2000>, 4, 1>(ec::cluster, h);
}
