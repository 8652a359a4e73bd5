// Which elements each thread of a tile holds, worked out on the host.
#include <random>

#define TEST_INTERNALS
#include "support/test.hpp"
// It needs echelon.
#include "tiles/crew.hpp"

namespace {

using namespace ec::detail;

/// Whether each level holds each element of `[start, start + left)` that fits it just once, and
/// each thread holds its own in order.
template <u32 Width, u32 Runs>
bool is_shared_out(const std::vector<seat<u64>>& seats, u64 start, u64 left) {
  for (std::size_t first = 0; first < seats.size(); first += seats[first].threads) {
    const u64 threads = seats[first].threads;
    std::vector<int> holders(std::min(left, threads * Width * Runs));
    for (u64 rank = 0; rank < threads; ++rank) {
      const auto own = part_at<Width, Runs>(seats[first + rank], start, start + left);
      for (u32 j = 0; j < own.places; ++j) {
        const u64 at = own.first + own.distance(j) - start;
        if (own.has(j) != (at < left) || (j > 0 && own.distance(j) <= own.distance(j - 1)))
          return false;
        if (own.has(j) != own.has(j - j % Width) && own.ragged() == 0) return false;
        if (own.has(j) != ((own.bits_from(j / 4 * 4) >> j % 4) % 2 == 1)) return false;
        if (own.has(j)) ++holders.at(at);
      }
    }
    if (!std::ranges::all_of(holders, [](int count) { return count == 1; })) return false;
  }
  return true;
}

}  // namespace

TEST_CASE("a tile holds each element once, for any level, block and length") {
  std::mt19937 random(25);
  for (unsigned round = 0; round < 150; ++round) {
    const auto threads = static_cast<u32>(round < 70 ? round + 1U : 1 + random() % 1024);
    const auto h = ec::grid_dims(2) & ec::block_dims(threads);
    const u64 start = round % 2 == 0 ? 0 : (u64{1} << 32) - 5;
    const u64 left = round % 10 == 0 ? u64{1} << 40 : random() % (u64{threads} * 14);
    CAPTURE(threads, start, left);
    REQUIRE(is_shared_out<3, 2>(seats_of<thread_height>(h), start, left % 9));
    REQUIRE(is_shared_out<2, 3>(seats_of<height<ec::lanes_level<8>>>(h), start, left % 60));
    REQUIRE(is_shared_out<4, 1>(seats_of<warp_height>(h), start, left % 150));
    REQUIRE(is_shared_out<1, 4>(seats_of<height<ec::warps_level<3>>>(h), start, left));
    REQUIRE(is_shared_out<4, 3>(seats_of<block_height>(h), start, left));
    REQUIRE(is_shared_out<3, 2>(seats_of<grid_height>(h), start, left));
  }
}

TEST_CASE("each access of a warp is to one span, and its runs are a constant distance apart") {
  const auto seats = seats_of<block_height>(ec::grid_dims(1) & ec::block_dims<96>());
  for (u32 rank = 0; rank < 96; ++rank) {
    const auto own = part_at<8, 2>(seats[rank], u64{0}, u64{1536});
    CHECK(own.first == rank / 32 * 512 + rank % 32 * 8);
    CHECK(own.distance(8) == 256);
  }
}

TEST_CASE("a length near the top of its type does not wrap, and a negative one is empty") {
  const seat<u32> last{1024, 0, 1023, 31, 32, 0};
  const auto own = part_at<8, 1>(last, u32{INT_MAX - 8191 + 4}, u32{INT_MAX});
  CHECK(own.has(2));
  CHECK_FALSE(own.has(3));
  CHECK(own.first + own.distance(2) == u32{INT_MAX} - 1);
  CHECK_FALSE(
      part_at<8, 1>(seat<u64>{u64{1} << 41, u64{1} << 40, 0, 0, 32, 0}, u64{0}, u64{100}).has(0));
  CHECK(length_of<u32>(INT_MIN) == 0);
  CHECK(length_of<u64>(-1LL) == 0);
}
