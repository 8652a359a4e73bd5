// Lanes, warps and strides over several extents, worked out on the host for every thread.
#include <map>
#include <random>
#include <set>

#define TEST_INTERNALS
#include "support/test.hpp"

namespace {

using namespace ec::detail;

template <class H>
const auto* shape_of_levels(const H& h) {
  return static_cast<const typename hierarchy_traits<H>::shape_type*>(&h);
}

/// Every thread of a launch without clusters, in the order of their ranks.
template <class H>
std::vector<position> threads_of(const H& h) {
  const dim3 blocks = h.extents(ec::block);
  const dim3 threads = h.extents(ec::thread, ec::block);
  const auto place = [](u32 rank, dim3 size) {
    return ec::coordinates<u32>{rank % size.x, rank / size.x % size.y, rank / size.x / size.y};
  };
  std::vector<position> all;
  for (u32 block = 0; block < h.count(ec::block); ++block) {
    for (u32 thread = 0; thread < h.count(ec::thread, ec::block); ++thread)
      all.push_back({place(thread, threads),
                     {},
                     place(block, blocks),
                     {},
                     0,
                     {blocks.x, blocks.y, blocks.z}});
  }
  return all;
}

/// Whether each `Level` gives each position to one of its `Unit`s, and each gets its own in order.
template <size_t Axes, class Unit, class Level, class H, class T>
bool visits_once(const H& h, Unit, Level, ec::coordinates<T> ends) {
  constexpr int low = height<Unit>;
  constexpr int high = height<Level>;
  const auto* levels = shape_of_levels(h);
  const auto size = [](T end) { return end > 0 ? static_cast<size_t>(end) : 0; };
  const size_t each = size(ends.x) * size(ends.y) * (Axes == 3 ? size(ends.z) : 1);
  std::vector<int> visits(each * h.count(Level{}));
  for (const position& at : threads_of(h)) {
    if (!is_first_between<thread_height, low>(levels, at)) continue;
    size_t least = 0;
    for (const auto p : positions_between<Axes, low, high>(levels, at, ends)) {
      size_t flat = size(p.y) * size(ends.x) + size(p.x);
      if constexpr (Axes == 3) flat += size(p.z) * size(ends.x) * size(ends.y);
      if (p.x >= ends.x || p.y >= ends.y || flat < least || flat >= each) return false;
      least = flat + 1;
      ++visits[rank_between<u64, high, grid_height>(levels, at) * each + flat];
    }
  }
  return std::ranges::all_of(visits, [](int times) { return times == 1; });
}

}  // namespace

TEST_CASE("sub-groups are counted from the block, and the last may be partial") {
  constexpr auto h = ec::grid_dims<3>() & ec::block_dims<20, 10>();
  static_assert(h.count(ec::lanes<16>, ec::block) == 13 && h.count(ec::lanes<8>) == 75);
  static_assert(h.count(ec::warpgroup, ec::block) == 2 && h.count(ec::warps<3>, ec::block) == 3);
  static_assert(h.count(ec::thread, ec::warpgroup) == 128 &&
                h.count(ec::thread, ec::lanes<4>) == 4);
  static_assert(h.count(ec::lanes<4>, ec::warp) == 8 && h.count(ec::warps<2>, ec::warps<6>) == 3);
  static_assert(h.count(ec::lanes<32>, ec::warps<1>) == 1);
  static_assert(h.extents(ec::warpgroup, ec::grid).x == 6);

  const auto any = ec::grid_dims(3) & ec::block_dims(200);
  static_assert(decltype(any)::static_count(ec::warp, ec::warpgroup) == 4);
  static_assert(decltype(any)::static_count(ec::warpgroup, ec::block) == ec::dynamic);
  CHECK(any.count(ec::warpgroup) == 6);
}

TEST_CASE("a sub-group is a run of ranks in a block of any shape") {
  std::mt19937 random(11);
  for (int round = 0; round < 40; ++round) {
    const auto h =
        ec::grid_dims(2) & ec::block_dims(1 + random() % 40, 1 + random() % 6, 1 + random() % 4);
    CAPTURE(ec::to_string(h));
    const auto* levels = shape_of_levels(h);
    const u32 threads = h.count(ec::thread, ec::block);
    constexpr int eight = height<ec::lanes_level<8>>;
    constexpr int three = height<ec::warps_level<3>>;
    u32 rank = 0;
    int wrong = 0;
    for (const position& at : threads_of(h)) {
      const u32 own = rank % threads;
      wrong += rank_between<u32, thread_height, eight>(levels, at) != own % 8;
      wrong += rank_between<u32, eight, three>(levels, at) != own % 96 / 8;
      wrong += rank_between<u32, warp_height, three>(levels, at) != own % 96 / 32;
      wrong += rank_between<u64, three, grid_height>(levels, at) !=
               rank / threads * ((threads + 95) / 96) + own / 96;
      wrong += threads_in_group<three>(levels, at) != std::min(96U, threads - own / 96 * 96);
      wrong += is_first_between<eight, three>(levels, at) != (own % 96 < 8);
      wrong += is_first_between<thread_height, grid_height>(levels, at) != (rank == 0);
      ++rank;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("a cover per unit is the smallest grid with one for each element") {
  constexpr auto block = ec::block_dims<256>();
  static_assert((block & ec::cover(17).per(ec::warp)).count(ec::block) == 3);
  static_assert((block & ec::cover(16).per(ec::warp)).count(ec::block) == 2);
  static_assert((block & ec::cover(65).per(ec::lanes<4>)).count(ec::block) == 2);
  static_assert((ec::cover(5).per(ec::warpgroup) & block).count(ec::block) == 3);
  static_assert((block & ec::cover(5).per(ec::block)).count(ec::block) == 5);
  static_assert((block & ec::cover(257).per(ec::thread)).count(ec::block) == 2);
  static_assert((block & ec::cover(5).per(ec::cluster)).count(ec::block) == 5);
  static_assert((ec::block_dims<48>() & ec::cover(5).per(ec::warp)).count(ec::block) == 3);
  static_assert((ec::block_dims<32, 8>() & ec::cover(17, 5).per(ec::warp)).extents(ec::block) ==
                dim3(3, 5));

  constexpr auto pair = ec::cluster_dims<2>();
  static_assert((block & pair & ec::cover(5).per(ec::cluster)).count(ec::block) == 10);
  static_assert((block & pair & ec::cover(5).per(ec::block)).count(ec::block) == 6);
  static_assert((block & pair & ec::cover(17).per(ec::warp)) ==
                (ec::cover(17).per(ec::warp) & pair & block));
  CHECK((ec::block_dims(96) & pair & ec::cover(INT_MAX).per(ec::warp)).count(ec::cluster) ==
        357913942);
  CHECK_THROWS_WITH(block & ec::cover(1LL << 40).per(ec::warp), says("grid's x extent"));
}

TEST_CASE("a stride over two or three extents gives each position once, x fastest") {
  std::mt19937 random(12);
  const auto up_to = [&](u32 most) { return static_cast<int>(1 + random() % most); };
  for (int round = 0; round < 60; ++round) {
    const ec::coordinates<int> ends{up_to(70) - 2, up_to(9) - 1, up_to(5)};
    const ec::coordinates<size_t> wide{random() % 50, random() % 7, random() % 4};
    const auto check = [&](auto h) {
      CAPTURE(ec::to_string(h), ends.x, ends.y, ends.z, wide.x, wide.y, wide.z);
      const auto between = [&](auto unit, auto level) {
        return visits_once<2>(h, unit, level, ends) && visits_once<3>(h, unit, level, ends) &&
               visits_once<3>(h, unit, level, wide);
      };
      CHECK(between(ec::thread, ec::grid));
      CHECK(between(ec::thread, ec::block));
      CHECK(between(ec::warp, ec::grid));
      CHECK(between(ec::lanes<4>, ec::warps<2>));
    };
    check(ec::grid_dims(up_to(4)) & ec::block_dims(up_to(150)));
    check(ec::grid_dims(up_to(3), up_to(2), up_to(2)) &
          ec::block_dims(up_to(20), up_to(4), up_to(3)));
  }
}

TEST_CASE("a stride over two extents does not wrap at the top of int") {
  const auto rows_of = [](auto h, const position& at, int nx) {
    std::vector<int> rows;
    for (const auto [x, y] : positions_between<2, thread_height, grid_height>(
             shape_of_levels(h), at, ec::coordinates<int>{nx, INT_MAX, INT_MAX}))
      rows.push_back(y);
    return rows;
  };
  const auto line = ec::grid_dims(1 << 22) & ec::block_dims<1024>();
  CHECK(rows_of(line, {{5, 0, 0}, {}, {}, {}, 0, {1 << 22, 1, 1}}, 1) == std::vector{5});
  CHECK(rows_of(line, {{5, 0, 0}, {}, {}, {}, 0, {1 << 22, 1, 1}}, 4) ==
        std::vector{1, (1 << 30) + 1});
  CHECK(rows_of(line, {{}, {}, {1 << 21, 0, 0}, {}, 0, {1 << 22, 1, 1}}, 1).empty());
  const auto space = ec::grid_dims(1, 32768, 32768) & ec::block_dims<1, 2, 2>();
  CHECK(rows_of(space, {{0, 1, 0}, {}, {}, {}, 0, {1, 32768, 32768}}, 1) == std::vector{1});
  CHECK(rows_of(space, {{}, {}, {0, 0, 16384}, {}, 0, {1, 32768, 32768}}, 1).empty());
}

TEST_CASE("no two groups of warps share a named barrier, and the usual sizes have them") {
  for (u32 warps = 1; warps <= 32; ++warps) {
    std::set<u32> taken{0};
    for (u32 size = 2; size <= 32; ++size) {
      const u32 first = first_barrier(size, warps);
      CAPTURE(warps, size);
      REQUIRE((first == 0) == (size >= warps));
      if (size == 4 || size == 8 || size == 16 || (size == 2 && warps <= 16) || warps <= 8)
        REQUIRE(first < named_barriers);
      for (u32 group = 0; first % named_barriers != 0 && group * size < warps; ++group)
        REQUIRE((taken.insert(first + group).second && first + group < named_barriers));
    }
  }
  CHECK(first_barrier(4, 12) == 1);
}

TEST_CASE("a grid's barrier is given up only if no GPU could hold the grid") {
  CHECK(cannot_all_run(1056 + 1, 8, 132));
  CHECK(cannot_all_run(4224 + 1, 1, 132));
  CHECK(cannot_all_run(264 + 1, 22, 132));
  CHECK_FALSE(cannot_all_run(1056, 8, 132));
  CHECK_FALSE(cannot_all_run(396, 21, 132));
}
