// The device's index arithmetic, run on the host against a count of every thread.
#include <array>
#include <map>
#include <random>
#include <set>

#define TEST_INTERNALS
#include "support/test.hpp"

namespace {

using namespace ec::detail;
using ec::dynamic;
using triple = ec::coordinates<u32>;

/// Calls `visit(position, number)` in the order of ranks: x varies fastest.
template <class Visit>
void each(triple extents, Visit visit) {
  u32 number = 0;
  for (u32 z = 0; z < extents.z; ++z) {
    for (u32 y = 0; y < extents.y; ++y) {
      for (u32 x = 0; x < extents.x; ++x) visit(triple{x, y, z}, number++);
    }
  }
}

/// Walks a launch as the hardware numbers it, and returns how many answers differ from the count.
template <class H>
int mistakes(const H& whole, triple clusters, triple cluster, triple block) {
  const typename hierarchy_traits<H>::shape_type* h = &whole;
  const triple grid{clusters.x * cluster.x, clusters.y * cluster.y, clusters.z * cluster.z};
  std::map<std::array<u32, 3>, u32> cluster_numbers;
  std::map<std::array<u32, 3>, u32> member_numbers;
  each(clusters, [&](triple at, u32 number) { cluster_numbers[{at.x, at.y, at.z}] = number; });
  each(cluster, [&](triple at, u32 number) { member_numbers[{at.x, at.y, at.z}] = number; });

  int wrong = 0;
  const auto expect = [&](auto got, auto counted) { wrong += got == counted ? 0 : 1; };
  u64 threads = 0;
  u64 warps = 0;
  each(grid, [&](triple b, u32 block_number) {
    const triple member{b.x % cluster.x, b.y % cluster.y, b.z % cluster.z};
    const triple home{b.x / cluster.x, b.y / cluster.y, b.z / cluster.z};
    const u32 member_number = member_numbers[{member.x, member.y, member.z}];
    each(block, [&](triple t, u32 thread_number) {
      const position at{t, member, b, home, member_number, grid};
      if (thread_number % 32 == 0) ++warps;
      expect(rank_between<u32, thread_height, block_height>(h, at), thread_number);
      expect(rank_between<u32, thread_height, warp_height>(h, at), thread_number % 32);
      expect(rank_between<u32, warp_height, block_height>(h, at), thread_number / 32);
      expect(rank_between<u64, warp_height, grid_height>(h, at), warps - 1);
      expect(rank_between<u64, block_height, grid_height>(h, at), block_number);
      expect(rank_between<u64, thread_height, grid_height>(h, at), threads++);
      expect(index_between<u32, thread_height, grid_height>(h, at),
             triple{b.x * block.x + t.x, b.y * block.y + t.y, b.z * block.z + t.z});
      if constexpr (ec::has_level<ec::cluster_level, H>) {
        expect(rank_between<u64, cluster_height, grid_height>(h, at),
               cluster_numbers[{home.x, home.y, home.z}]);
        expect(rank_between<u32, thread_height, cluster_height>(h, at),
               member_number * block.x * block.y * block.z + thread_number);
      }
    });
  });
  expect(whole.count(), threads);
  expect(whole.count(ec::warp), warps);
  expect(whole.count(ec::cluster), cluster_numbers.size());
  expect(whole.extents(ec::block), grid);
  return wrong;
}

}  // namespace

TEST_CASE("ranks, indices and counts agree with a count of every thread") {
  std::mt19937 random(20261);
  const auto pick = [&](u32 most) { return 1 + static_cast<u32>(random() % most); };
  for (int round = 0; round < 60; ++round) {
    const triple g{pick(4), pick(3), pick(2)};
    const triple c{pick(2), pick(2), pick(2)};
    const triple b{pick(20), pick(5), pick(3)};
    const auto grid = ec::grid_dims(g);
    CAPTURE(round, ec::to_string(grid & ec::cluster_dims(c) & ec::block_dims(b)));
    CHECK(mistakes(grid & ec::cluster_dims(c) & ec::block_dims(b), g, c, b) == 0);
    CHECK(mistakes(grid & ec::block_dims(b), g, {1, 1, 1}, b) == 0);
    CHECK(mistakes(ec::grid_dims(g.x) & ec::block_dims<48>(), {g.x, 1, 1}, {1, 1, 1}, {48, 1, 1}) ==
          0);
    CHECK(mistakes(ec::grid_dims<2, dynamic>(g.y) & ec::cluster_dims<1, 2>() &
                       ec::block_dims<dynamic, 3, dynamic>(b.x, b.z),
                   {2, g.y, 1}, {1, 2, 1}, {b.x, 3, b.z}) == 0);
  }
}

TEST_CASE("cover gives the smallest grid, for any problem") {
  std::mt19937 random(7);
  for (int round = 0; round < 2000; ++round) {
    const u64 n = random() % 100'000;
    const u64 threads = 1 + random() % 1024;
    const u64 blocks = 1 + random() % 8;
    const auto h = ec::cover(n) & ec::cluster_dims(blocks) & ec::block_dims(threads);
    CAPTURE(n, threads, blocks);
    REQUIRE((h.count() >= n && h.count() < n + threads * blocks));
    REQUIRE(h == (ec::block_dims(threads) & ec::cover(n) & ec::cluster_dims(blocks)));
  }
}

TEST_CASE("a rank passes 32 bits") {
  const auto h = ec::grid_dims((1 << 24) + 1) & ec::block_dims<256>();
  const position last{{255, 0, 0}, {}, {1 << 24, 0, 0}, {}, 0, {(1 << 24) + 1, 1, 1}};
  const hierarchy_traits<std::remove_const_t<decltype(h)>>::shape_type* levels = &h;
  CHECK(rank_between<u64, thread_height, grid_height>(levels, last) == 4294967551ULL);
}

TEST_CASE("a debug build can tell that a hierarchy is not the running launch") {
  const auto h = ec::grid_dims(4) & ec::cluster_dims<2>() & ec::block_dims<32>();
  const hierarchy_traits<std::remove_const_t<decltype(h)>>::shape_type* levels = &h;
  CHECK(describes(levels, {{32, 1, 1}, {2, 1, 1}, {8, 1, 1}, {4, 1, 1}}));
  CHECK_FALSE(describes(levels, {{64, 1, 1}, {2, 1, 1}, {8, 1, 1}, {4, 1, 1}}));
  CHECK_FALSE(describes(levels, {{32, 1, 1}, {1, 1, 1}, {8, 1, 1}, {8, 1, 1}}));
  CHECK_FALSE(describes(levels, {{32, 1, 1}, {2, 1, 1}, {4, 1, 1}, {2, 1, 1}}));
}
