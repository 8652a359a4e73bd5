#include <memory>
#include <sstream>

#include "support/test.hpp"

namespace {

using ec::block;
using ec::cluster;
using ec::dynamic;
using ec::grid;
using ec::warp;

/// A level of a user's, between the block and the grid.
struct band_level : ec::hierarchy_level {
  using product_type = unsigned;
  using allowed_above = ec::allowed_levels<ec::grid_level>;
  using allowed_below = ec::allowed_levels<ec::block_level>;
};

struct tagged_block : ec::level_dimensions<ec::block_level, ec::dimensions<unsigned, 64>> {
  int tag = 0;
};

}  // namespace

TEST_CASE("static parts of a run-time hierarchy answer at compile time") {
  const int n = 5;
  auto h = ec::make_hierarchy(ec::grid_dims(n), ec::cluster_dims<4>(), ec::block_dims<32, 8>());
  using H = decltype(h);
  STATIC_CHECK(h.count(ec::thread, cluster) == 1024);
  STATIC_CHECK(h.count<ec::warp_level, ec::block_level>() == 8);
  STATIC_CHECK(H::static_count(ec::thread, grid) == dynamic);
  STATIC_CHECK(H::extents_type<ec::thread_level, ec::grid_level>::static_extent(1) == 8);
  STATIC_CHECK(std::is_trivially_copyable_v<H>);
  STATIC_CHECK(sizeof(H) == sizeof(unsigned));
  STATIC_CHECK(std::is_empty_v<decltype(ec::grid_dims<2>() & ec::block_dims<32>())>);
  STATIC_CHECK(sizeof(h.count()) == 8);
  STATIC_CHECK(sizeof(h.count(ec::thread, block)) == 4);
  CHECK(h.count() == 5120);
}

TEST_CASE("levels join in any order into one type and value") {
  const auto g = ec::grid_dims(3, 2);
  const auto c = ec::cluster_dims<2>();
  const auto b = ec::block_dims<32, dynamic>(4);
  const auto h = ec::make_hierarchy(g, c, b);
  CHECK(h == ec::make_hierarchy(b, g, c));
  CHECK(h == (b & g & c));
  CHECK(h == (g & (b & c)));
  CHECK(h == ec::hierarchy_add_level(b & c, g));
  CHECK(h != (ec::grid_dims(3, 3) & c & b));
  STATIC_CHECK(sizeof(h) == 3 * sizeof(unsigned));
  CHECK(h.extents(ec::thread, block) == dim3(32, 4, 1));
  CHECK(ec::block_dims(dim3(2, 3, 4)).dims.extent(2) == 4);
}

TEST_CASE("with a cluster level the grid counts clusters, and without one a cluster is a block") {
  const auto h = ec::grid_dims(4) & ec::cluster_dims(2) & ec::block_dims(32);
  CHECK(h.count(cluster) == 4);
  CHECK(h.count(block) == 8);
  CHECK(h.count() == 256);
  const auto [blocks, per_cluster, threads] = ec::get_launch_dimensions(h);
  CHECK((blocks.x == 8 && per_cluster.x == 2 && threads.x == 32));

  const auto plain = ec::grid_dims(4) & ec::block_dims(32);
  CHECK(plain.count(cluster) == 4);
  CHECK(plain.count(block, cluster) == 1);
  const auto [plain_blocks, plain_threads] = ec::get_launch_dimensions(plain);
  CHECK((plain_blocks.x == 4 && plain_threads.x == 32));
}

TEST_CASE("warps round up within each block") {
  STATIC_CHECK(ec::make_hierarchy(ec::block_dims<48>()).count(warp, block) == 2);
  CHECK((ec::grid_dims(3) & ec::block_dims(48)).count(warp) == 6);
}

TEST_CASE("a run-time extent is never narrowed") {
  CHECK_THROWS_WITH(ec::grid_dims((1LL << 32) + 3), says("x extent", "4294967299", "2147483647"));
  CHECK_THROWS_WITH(ec::grid_dims(-1), says("x extent", "-1", "2147483647"));
  CHECK_THROWS_WITH(ec::block_dims(1, LLONG_MIN), says("y extent", "-9223372036854775808"));
  CHECK_THROWS_WITH(ec::cover(-5), says("is -5, but must be at least 0"));
  CHECK_THROWS_AS(ec::local<int>(-1), ec::error);

  const auto h = ec::grid_dims((1 << 24) + 1) & ec::block_dims<256>();
  CHECK(h.count() == 4294967552ULL);
  CHECK(h.count_as<int>(block) == 16777217);
  CHECK_THROWS_WITH(h.count_as<unsigned>(), says("4294967552", "4294967295"));
  CHECK_THROWS_AS(dim3(h.extents()), ec::error);
  CHECK_THROWS_AS((ec::grid_dims(INT_MAX, 65535, 65535) & ec::block_dims<1024>()).count(),
                  ec::error);
}

TEST_CASE("cover is the smallest grid of whole blocks and clusters") {
  CHECK((ec::block_dims<256>() & ec::cover(INT_MAX)).count(block) == 8388608);
  CHECK((ec::block_dims<256>() & ec::cover(1ULL << 38)).count(block) == 1U << 30);
  CHECK((ec::cover(0) & ec::block_dims(32)).count(block) == 0);
  CHECK((ec::block_dims<32, 8>() & ec::cover(33, 17)).extents(block) == dim3(2, 3));
  CHECK((ec::block_dims<32, 8>() & ec::cover(33, 65).per_block(32, 32)).extents(block) ==
        dim3(2, 3));
  CHECK((ec::cover(129) & ec::block_dims<32>() & ec::cluster_dims<4>()).count(block) == 8);
  CHECK(
      (ec::cluster_dims<4>() & ec::cover(129).per_block(64) & ec::block_dims<32>()).count(block) ==
      4);
  CHECK_THROWS_WITH(ec::cover(10).per_block(0), says("per_block", "0"));
  CHECK_THROWS_WITH(ec::cover(1ULL << 60) & ec::block_dims<256>(), says("x extent", "2147483647"));
}

TEST_CASE("a cover equals the grid that it stands for") {
  const auto threads = ec::block_dims<32>();
  const auto covering = threads & ec::cover(100);
  CHECK(covering == (threads & ec::grid_dims(4)));
  CHECK((ec::grid_dims<4>() & threads) == covering);
  CHECK(covering == (ec::block_dims(32) & ec::cover(4).per(ec::warp)));
  CHECK(covering == (threads & ec::cover(40).per_block(10)));
  CHECK(covering != (threads & ec::grid_dims(5)));
  CHECK(covering != (threads & ec::cover(129)));
}

TEST_CASE("a hierarchy comes apart into levels and fragments") {
  const auto h = ec::grid_dims(6) & ec::cluster_dims<2>() & ec::block_dims(16, 4);
  CHECK(h.level(block) == ec::block_dims(16, 4));
  const auto upper = h.fragment(block, grid);
  CHECK(upper.count() == 12);
  CHECK(upper ==
        ec::make_hierarchy_fragment<ec::block_level>(ec::cluster_dims<2>(), ec::grid_dims(6)));
  CHECK((upper & h.fragment(ec::thread, block)) == h);
  STATIC_CHECK(ec::has_level<ec::cluster_level, decltype(upper)>);
  STATIC_CHECK(!ec::has_level<ec::block_level, decltype(upper)>);
  STATIC_CHECK(ec::has_level_or_unit<ec::block_level, decltype(upper)>);
}

TEST_CASE("a user's level and a user's data join a hierarchy") {
  tagged_block tagged;
  tagged.tag = 7;
  const ec::level_dimensions<band_level, ec::dimensions<unsigned, 3>> band;
  const auto h = ec::make_hierarchy(tagged, ec::grid_dims(5), band);
  CHECK(h.level(block).tag == 7);
  CHECK(h.count(band_level{}) == 5);
  STATIC_CHECK(decltype(h)::static_count(ec::thread, band_level{}) == 192);
  CHECK(ec::get_launch_dimensions(h).grid.x == 15);
}

TEST_CASE("hierarchies and configs print with their static and dynamic extents apart") {
  const auto h = ec::grid_dims(40, 2) & ec::cluster_dims<4>() & ec::block_dims<32, dynamic>(8);
  CHECK(ec::to_string(h) == "grid(40, 2) & cluster<4> & block<32, dynamic>(8)");
  std::ostringstream out;
  out << ec::make_config(ec::block_dims<64>(), {.cooperative = true, .priority = -1});
  CHECK(out.str() == "block<64> with cooperative, priority -1");
}

namespace {

template <class Level, std::size_t X>
struct owning_level : ec::level_dimensions<Level, ec::dimensions<ec::dimensions_index_type, X>> {
  std::unique_ptr<int> owned = std::make_unique<int>(X);
};

}  // namespace

TEST_CASE("a level that can only be moved joins a hierarchy, and keeps its data") {
  using block = owning_level<ec::block_level, 64>;
  auto joined = ec::make_hierarchy(block{}, ec::cover(129));
  CHECK(joined.count() == 192);
  const auto added =
      ec::hierarchy_add_level(std::move(joined), owning_level<ec::cluster_level, 2>{});
  CHECK(added.count() == 256);
  CHECK((*added.level(ec::block).owned == 64 && *added.level(ec::cluster).owned == 2));
  const auto config = ec::make_config(ec::grid_dims(3) & block{}, {.priority = 1});
  CHECK(ec::to_string(config) == "grid(3) & block<64> with priority 1");
}

TEST_CASE("any_hierarchy and dimensions_index_type name what the makers give") {
  using block = decltype(ec::block_dims(1));
  STATIC_CHECK(std::is_same_v<block::extents_type::index_type, ec::dimensions_index_type>);
  STATIC_CHECK(ec::any_hierarchy<const decltype(ec::grid_dims(1) & block{})&>);
  STATIC_CHECK_FALSE(ec::any_hierarchy<block>);
}
