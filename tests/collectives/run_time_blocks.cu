// Every call at every level against the host, in blocks and clusters of seeded random shapes.
#include <catch2/catch_template_test_macros.hpp>
#include <cmath>
#include <random>

#define TEST_COLLECTIVES
#include "support/test.hpp"
// The kernels need the import.
#include "collectives/agrees.hpp"

namespace {

using kinds::composition;
using kinds::numbers;

/// The sizes at which an algorithm changes, then random blocks of one to three dimensions.
std::vector<dim3> blocks_of_at_most(unsigned most) {
  std::vector<dim3> blocks{1,   3,   4,   2,   31,  32,  33,  64,       127, 128,
                           129, 160, 384, 511, 512, 513, 544, most - 1, most};
  std::mt19937 random(most);
  const auto up_to = [&](unsigned limit) { return static_cast<unsigned>(1 + random() % limit); };
  for (unsigned round = 0; round < 24; ++round) {
    const unsigned z = round % 3 == 2 ? up_to(6) : 1;
    const unsigned y = round % 3 != 0 ? up_to(20) : 1;
    blocks.emplace_back(up_to(most / y / z), y, z);
  }
  return blocks;
}

template <class Kind, class... Levels>
void check_in_any_block(Levels... levels) {
  for (const dim3 block : blocks_of_at_most(1024))
    (check_collectives<Kind>(levels, ec::grid_dims(2) & ec::block_dims(block)), ...);
}

struct float_sums {
  __device__ void operator()(auto h, float* out) const {
    const float x = 1 / static_cast<float>(scrambled(h.template rank_as<unsigned>(), 0) % 999 + 1);
    out[h.rank()] = ec::reduce(h, ec::cluster, x);
    out[h.count() + h.rank()] = ec::inclusive_scan(h, ec::cluster, x);
  }
};

/// One warpgroup scans each tile, while the other sums the scan of the tile before.
struct two_jobs {
  __device__ void operator()(auto h, int* tiles, int* sums) const {
    const unsigned me = h.rank(ec::thread, ec::warpgroup);
    for (unsigned tile = 0; tile <= 4; ++tile) {
      if (h.is_first(ec::warpgroup, ec::block))
        tiles[tile * 128 + me] = ec::inclusive_scan(h, ec::warpgroup, static_cast<int>(tile + 1));
      else if (tile > 0)
        sums[tile - 1] = ec::reduce(h, ec::warpgroup, tiles[(tile - 1) * 128 + me]);
      h.sync(ec::block);
    }
  }
};

struct conversions {
  __device__ void operator()(auto h, double* out) const {
    const unsigned me = h.rank(ec::thread, ec::block);
    const auto wide = ec::exclusive_scan(h, ec::block, 1U, 1ULL << 40);
    const auto counted = ec::exclusive_scan(h, ec::block, me % 2 == 0, 0);
    const auto halves = ec::exclusive_scan(h, ec::block, 0.5F, 0);
    const float least =
        ec::reduce(h, ec::block, me % 3 == 0 ? NAN : 9.F - float(me), ec::minimum{});
    const unsigned last =
        ec::reduce(h, ec::block, me, [](unsigned, unsigned right) { return right; });
    if (me != 99) return;
    out[0] = static_cast<double>(wide);
    out[1] = counted;
    out[2] = halves;
    out[3] = least;
    out[4] = last;
  }
};

}  // namespace

TEST_CASE("an operation that does not commute is right at every level of any block", "[gpu]") {
  need_gpu();
  check_in_any_block<composition>(ec::lanes<2>, ec::lanes<16>, ec::warp, ec::warps<3>,
                                  ec::warpgroup, ec::block);
  for (const dim3 block : blocks_of_at_most(960))
    check_collectives<composition>(ec::warps<2>, ec::grid_dims(2) & ec::block_dims(block));
}

TEST_CASE("numbers are right in any block, with each ready-made operation", "[gpu]") {
  need_gpu();
  check_in_any_block<numbers<int, ec::plus>>(ec::lanes<4>, ec::warp, ec::warps<8>, ec::block);
  check_in_any_block<numbers<unsigned, ec::plus>>(ec::block);  // which wraps
  check_in_any_block<numbers<float, ec::plus>>(ec::lanes<8>, ec::warp, ec::block);
  check_in_any_block<numbers<int, ec::maximum, -990>>(ec::warp, ec::block);
  check_in_any_block<numbers<int, ec::minimum, -10>>(ec::warp);
  check_in_any_block<numbers<unsigned, ec::maximum, -10>>(ec::warp);
  check_in_any_block<numbers<unsigned, ec::minimum, -990>>(ec::block);
  check_in_any_block<numbers<double, ec::minimum, 5>>(ec::warp, ec::block);
  check_in_any_block<numbers<short, ec::plus>>(ec::block);
}

// These are many cases, since racecheck takes minutes for each.

TEMPLATE_TEST_CASE("a value may have any size", "[gpu]", kinds::splicing<3>, kinds::product,
                   kinds::splicing<22>) {
  need_gpu();
  check_in_any_block<TestType>(ec::block);
}

TEST_CASE("a few lanes may have a large value", "[gpu]") {
  need_gpu();
  check_in_any_block<kinds::product>(ec::lanes<8>);
}

TEMPLATE_TEST_CASE_SIG("a cluster of any size is right", "[gpu]", ((unsigned Turn), Turn), 0, 1, 2,
                       3, 4, 5) {
  need_gpu(9);
  const dim3 clusters[] = {1, 2, 3, {2, 2}, {1, 7}, {2, 2, 2}};
  const std::vector<dim3> blocks = blocks_of_at_most(1024);
  for (std::size_t at = Turn; at < blocks.size(); at += std::size(clusters)) {
    const auto h = ec::grid_dims(2) & ec::cluster_dims(clusters[Turn]) & ec::block_dims(blocks[at]);
    check_collectives<composition>(ec::cluster, h);
    check_collectives<numbers<int, ec::plus>>(ec::cluster, h);
  }
}

TEST_CASE("a cluster of 16 is right", "[gpu]") {
  need_gpu(9);
  check_collectives<composition>(
      ec::cluster, ec::grid_dims(2) & ec::cluster_dims(dim3(16)) & ec::block_dims(dim3(70)));
}

TEST_CASE("the groups of a block may make different calls at once", "[gpu]") {
  need_gpu();
  const device_array<int> tiles(640);
  const device_array<int> sums(4);
  ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims(256), two_jobs{}, tiles.data(),
             sums.data());
  CHECK(sums.to_host() == std::vector{8256, 16512, 24768, 33024});
}

TEST_CASE("floating-point results are the same in every run, and in every thread", "[gpu]") {
  need_gpu(9);
  const auto h = ec::grid_dims(1) & ec::cluster_dims(4) & ec::block_dims(1000);
  const auto run = [&] {
    const device_array<float> out(2 * h.count());
    ec::launch(nullptr, h, float_sums{}, out.data());
    return out.to_host();
  };
  const std::vector<float> first = run();
  CHECK(first[0] > 0);
  CHECK(std::count(first.begin(), first.begin() + 4000, first[0]) == 4000);
  for (int again = 0; again < 20; ++again) CHECK(run() == first);
}

TEST_CASE("a scan narrows neither its first value nor the others, and a minimum passes over NaN",
          "[gpu]") {
  need_gpu();
  const device_array<double> out(5);
  ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims(100), conversions{}, out.data());
  CHECK(out.to_host() == std::vector{1099511627875.0, 50.0, 49.5, -89.0, 99.0});
}
