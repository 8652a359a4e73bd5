// The values that `stride` gives each thread, worked out on the host.
#include <random>

#define TEST_INTERNALS
#include "support/test.hpp"

namespace {

using namespace ec::detail;

template <class Range>
auto values_of(const Range& range) {
  std::vector<decltype(*range.begin())> values;
  for (const auto value : range) values.push_back(value);
  return values;
}

template <class T, class Rank>
std::vector<T> visited(Rank first, Rank step, T end) {
  return values_of(strided(first, step, end));
}

/// What one thread of a line of blocks gets.
template <int Low, int High, class H, class T>
std::vector<T> share(const H& h, u32 block, u32 thread, T end) {
  const typename hierarchy_traits<H>::shape_type* levels = &h;
  const position at{{thread, 0, 0}, {}, {block, 0, 0}, {}, 0, h.extents(ec::block)};
  return values_of(stride_between<T, Low, High>(levels, at, end));
}

}  // namespace

TEST_CASE("a stride ends at the top of its type without wrapping") {
  CHECK(visited<int, u64>(INT_MAX - 3, 2, INT_MAX) == std::vector{INT_MAX - 3, INT_MAX - 1});
  CHECK(visited<int, u32>(INT_MAX - 1, 1024, INT_MAX) == std::vector{INT_MAX - 1});
  CHECK(visited<int, u64>(5, (1ULL << 32) + 1, INT_MAX) == std::vector{5});
  CHECK(visited<unsigned, u32>(UINT_MAX - 1, 1024, UINT_MAX) == std::vector{UINT_MAX - 1});
  CHECK(visited<std::uint8_t, u32>(200, 256, 255) == std::vector<std::uint8_t>{200});
  CHECK(visited<long long, u64>(LLONG_MAX - 1, 1ULL << 40, LLONG_MAX) ==
        std::vector{LLONG_MAX - 1});
  CHECK(visited<int, u64>(1ULL << 32, 1ULL << 33, 10).empty());
  CHECK(visited<int, u64>(0, 1, -5).empty());
  CHECK(visited<int, u32>(0, 1, INT_MIN).empty());
}

TEST_CASE("a stride over int gives what one over 64 bits gives, in a grid of any size") {
  std::mt19937 random(99);
  const auto near_a_power = [&](u32 most_bits) {
    const u64 value = (u64{1} << (16 + random() % (most_bits - 15))) + random() % 3 - 1;
    return static_cast<u32>(std::min<u64>(value, INT_MAX));
  };
  for (int round = 0; round < 3000; ++round) {
    const u32 blocks = near_a_power(31);
    const u32 block = round % 2 == 0 ? near_a_power(31) % blocks : static_cast<u32>(random() % 4);
    const auto thread = static_cast<u32>(random() % 96);
    const int end = round % 50 == 0 ? -round : static_cast<int>(near_a_power(31));
    CAPTURE(blocks, block, thread, end);
    const auto agree = [&](auto h) {
      return std::ranges::equal(share<thread_height, grid_height>(h, block, thread, end),
                                share<thread_height, grid_height>(h, block, thread, long{end})) &&
             std::ranges::equal(share<warp_height, grid_height>(h, block, thread, end / 64),
                                share<warp_height, grid_height>(h, block, thread, long{end / 64}));
    };
    REQUIRE(agree(ec::grid_dims(blocks) & ec::block_dims<256>()));
    REQUIRE(agree(ec::grid_dims(blocks) & ec::block_dims<96>()));
    REQUIRE(agree(ec::grid_dims(blocks) & ec::block_dims(1000)));
  }
}

TEST_CASE("a stride from a start gives each value once, up to both ends of its type") {
  const auto values = [](auto rank, auto step, auto begin, auto end) {
    return values_of(strided_interval<decltype(end)>(rank, step, begin, end));
  };
  CHECK(values(1U, 4U, -6, 4) == std::vector{-5, -1, 3});
  CHECK(values(0U, 1U, 7, 7).empty());
  CHECK(values(0U, 1U, 7U, 3U).empty());
  CHECK(values(3U, 4U, 10, 13).empty());
  CHECK(values(1U, 2U, INT_MAX - 4, INT_MAX) == std::vector{INT_MAX - 3, INT_MAX - 1});
  CHECK(values(0U, 1024U, INT_MIN, INT_MIN + 2) == std::vector{INT_MIN});
  CHECK(values(0ULL, 1ULL << 31, INT_MIN, INT_MAX) == std::vector{INT_MIN, 0});
  CHECK(values(5ULL, (1ULL << 32) + 1, 0, 100) == std::vector{5});
  CHECK(values((1ULL << 32) + 5, 1ULL << 33, 0, 100).empty());
  CHECK(values(0U, 3U, ~0ULL - 4, ~0ULL) == std::vector{~0ULL - 4, ~0ULL - 1});
  CHECK(values(0U, 200U, std::uint8_t{50}, std::uint8_t{255}) ==
        std::vector<std::uint8_t>{50, 250});
  static_assert(std::is_same_v<interval_value<int, unsigned>, long long>);
}

TEST_CASE("each warp visits each value once, however few threads it has") {
  const auto all_once = [](auto block) {
    const auto h = ec::grid_dims(1) & block;
    const u32 threads = h.count(ec::thread, ec::block);
    std::vector<int> visits(std::size_t{100} * h.count(ec::warp, ec::block));
    for (u32 thread = 0; thread < threads; ++thread) {
      for (const u32 i : share<thread_height, warp_height>(h, 0, thread, 100U))
        ++visits[thread / 32 * 100 + i];
    }
    return std::ranges::all_of(visits, [](int times) { return times == 1; });
  };
  CHECK(all_once(ec::block_dims<48>()));
  CHECK(all_once(ec::block_dims<64>()));
  for (u32 threads = 1; threads <= 100; ++threads) CHECK(all_once(ec::block_dims(threads)));
}
