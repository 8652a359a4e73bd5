#include "support/test.hpp"

TEST_CASE("dispatch takes the first bound that holds the size, as a constant") {
  const auto bound_for = [](auto n) {
    return ec::dispatch<2048, 4096, 16384>(n, [](auto most) {
      static_assert(std::is_same_v<decltype(most), std::integral_constant<int, most>>);
      return most / 2048;
    });
  };
  CHECK(bound_for(-1) == 1);
  CHECK(bound_for(0U) == 1);
  CHECK(bound_for(2048) == 1);
  CHECK(bound_for(2049) == 2);
  CHECK(bound_for(std::size_t{16384}) == 8);
  CHECK_THROWS_AS(bound_for(16385), ec::error);
  CHECK_THROWS_WITH(bound_for((1LL << 32) + 5), says("dispatch", "4294967301", "16384"));
}

TEST_CASE("a cover gives each thread its number of elements") {
  const auto blocks = [](auto cover) { return (ec::block_dims<256>() & cover).count(ec::block); };
  CHECK(blocks(ec::cover(0).per_thread(8)) == 0);
  CHECK(blocks(ec::cover(2048).per_thread(8)) == 1);
  CHECK(blocks(ec::cover(2049).per_thread(8)) == 2);
  CHECK(blocks(ec::cover(1ULL << 40).per_thread(16)) == 1U << 28);
  CHECK(blocks(ec::cover(1000, 9).per_thread(2, 4)) == 6);
  CHECK((ec::cover(5000).per_thread(4) & ec::cluster_dims<2>() & ec::block_dims(100))
            .count(ec::cluster) == 7);
  CHECK_THROWS_WITH(ec::cover(10).per_thread(0), says("per_thread", "is 0", "at least 1"));
}
