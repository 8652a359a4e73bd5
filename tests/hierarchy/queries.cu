// Queries on the GPU, against cooperative groups and the hardware's registers.
#include <cooperative_groups.h>

#include "support/test.hpp"

namespace {

namespace cg = cooperative_groups;
using u64 = unsigned long long;

/// Under clang, a grid and a static block join by a way of their own.
template <class Grid, class Block>
constexpr bool joins_as_others_do(Grid grid, Block block) {
  const auto general = ec::make_hierarchy(block) & grid;
  static_assert(std::is_same_v<decltype(grid & block), std::remove_const_t<decltype(general)>>);
  return (grid & block) == general && (block & grid) == general;
}

static_assert(joins_as_others_do(ec::grid_dims<4, 2>(), ec::block_dims<32>()));
static_assert(joins_as_others_do(ec::grid_dims<ec::dynamic, 2, ec::dynamic>(5, 7),
                                 ec::block_dims<8, 4>()));
static_assert(joins_as_others_do(ec::cover(100), ec::block_dims<32>()));
static_assert(joins_as_others_do(ec::cover(33, 9, 5), ec::block_dims<8, 4, 2>()));
static_assert((ec::cover(100) & ec::block_dims<32>()) == (ec::grid_dims(4) & ec::block_dims(32)));

/// Counts the threads that ran in `report[0]`, and keeps the line of a wrong answer in `report[1]`.
struct compare {
  template <class H>
  __device__ void operator()(H h, unsigned* report) const {
    const auto expect = [&](bool same, unsigned line = __builtin_LINE()) {
      if (!same) report[1] = line;
    };
    atomicAdd(report, 1);
    const auto block = cg::this_thread_block();
    const auto warp = cg::tiled_partition<32>(block);
    expect(h.rank(ec::thread, ec::block) == block.thread_rank());
    expect(h.count(ec::thread, ec::block) == block.num_threads());
    expect(h.index(ec::thread, ec::block) == block.thread_index());
    expect(h.extents(ec::thread, ec::block) == block.dim_threads());
    expect(h.rank(ec::thread, ec::warp) == warp.thread_rank());
    expect(h.rank(ec::warp, ec::block) == warp.meta_group_rank());
    expect(h.count(ec::warp, ec::block) == warp.meta_group_size());
    expect(h.rank() == cg::grid_group::thread_rank());
    expect(h.count() == cg::grid_group::num_threads());
    expect(h.rank(ec::block) == cg::grid_group::block_rank());
    expect(h.count(ec::block) == cg::grid_group::num_blocks());
    expect(h.index(ec::block) == cg::grid_group::block_index());
    expect(h.index().y == blockIdx.y * blockDim.y + threadIdx.y);
    expect(h.template rank_as<int>() == static_cast<int>(cg::grid_group::thread_rank()));

    expect(ec::hierarchy::rank() == h.rank());
    expect(ec::hierarchy::count(ec::warp, ec::block) == h.count(ec::warp, ec::block));
    expect(ec::hierarchy::extents(ec::block, ec::grid).z == gridDim.z);
    expect(ec::hierarchy::index(ec::cluster) == h.index(ec::cluster));
    expect(ec::block.rank(ec::thread) == block.thread_rank());
    expect(ec::grid.count(ec::cluster) == h.count(ec::cluster));
    expect(h.fragment(ec::thread, ec::block).rank() == block.thread_rank());
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    // Cooperative groups offers clusters only to nvcc.
    expect(h.rank(ec::block, ec::cluster) == __clusterRelativeBlockRank());
    expect(h.count(ec::block, ec::cluster) == __clusterSizeInBlocks());
#endif
#ifdef _CG_HAS_CLUSTER_GROUP
    expect(h.rank(ec::thread, ec::cluster) == cg::this_cluster().thread_rank());
    expect(h.count(ec::thread, ec::cluster) == cg::this_cluster().num_threads());
    expect(h.rank(ec::cluster) == cg::grid_group::cluster_rank());
    expect(h.count(ec::cluster) == cg::grid_group::num_clusters());
#endif
  }
};

template <class H>
void check_queries(H h, unsigned threads) {
  CAPTURE(ec::to_string(h));
  const device_array<unsigned> report(2);
  ec::launch(nullptr, h, compare{}, report.data());
  CHECK(report.to_host() == std::vector<unsigned>{threads, 0});
  CHECK(h.count() == threads);
}

struct last_rank {
  template <class H>
  __device__ void operator()(H h, u64* out) const {
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x == blockDim.x - 1) *out = h.rank();
  }
};

struct visit {
  template <class H>
  __device__ void operator()(H h, int n, u64* totals) const {
    u64 visits = 0;
    u64 sum = 0;
    for (const auto i : h.stride(n)) {
      static_assert(std::is_same_v<decltype(i), const int>);
      ++visits;
      sum += static_cast<u64>(i);
    }
    atomicAdd(&totals[0], visits);
    atomicAdd(&totals[1], sum);
  }
};

struct fill_rows {
  __device__ void operator()(auto h, int* cells) const {
    for (const int row : h.stride(64, ec::warp, ec::grid)) {
      for (const int column : h.stride(50, ec::thread, ec::warp))
        atomicAdd(&cells[row * 50 + column], 1);
    }
  }
};

struct band_level : ec::hierarchy_level {
  using product_type = unsigned;
  using allowed_above = ec::allowed_levels<ec::grid_level>;
  using allowed_below = ec::allowed_levels<ec::block_level>;
};

struct band_ranks {
  template <class H>
  __device__ void operator()(H h, unsigned* out) const {
    out[blockIdx.x] =
        10 * h.template rank_as<unsigned>(band_level{}) + h.rank(ec::block, band_level{});
  }
};

template <class H>
__global__ void by_chevrons(H h, u64* out) {
  out[h.rank()] = h.count();
}

}  // namespace

TEST_CASE("queries agree with cooperative groups", "[gpu]") {
  need_gpu();
  check_queries(ec::grid_dims(3) & ec::block_dims<48>(), 144);
  check_queries(ec::grid_dims<2, 3>() & ec::block_dims<8, ec::dynamic, 2>(5), 480);
  for (const dim3 block : {dim3(1), dim3(33, 3), dim3(5, 7, 9), dim3(1, 1, 64)}) {
    check_queries(ec::grid_dims(3, 2, 4) & ec::block_dims(block), 24 * block.x * block.y * block.z);
  }
}

TEST_CASE("queries agree with cooperative groups in clusters", "[gpu]") {
  need_gpu(9);
  check_queries(ec::grid_dims(4) & ec::cluster_dims<2>() & ec::block_dims<32>(), 256);
  check_queries(ec::grid_dims(2, 3, 2) & ec::cluster_dims(2, 2, 2) & ec::block_dims(7, 3, 2), 4032);
}

TEST_CASE("the last rank of 2^24 + 1 blocks passes 32 bits", "[gpu][long]") {
  need_gpu();
  const device_array<u64> out(1);
  ec::launch(nullptr, ec::grid_dims((1 << 24) + 1) & ec::block_dims<256>(), last_rank{},
             out.data());
  CHECK(out.to_host()[0] == 4294967551ULL);
}

TEST_CASE("stride visits each index up to INT_MAX once, and ends", "[gpu][long]") {
  need_gpu();
  const device_array<u64> totals(2);
  ec::launch(nullptr, ec::grid_dims(999) & ec::block_dims<256>(), visit{}, INT_MAX, totals.data());
  ec::launch(nullptr, ec::grid_dims(2) & ec::block_dims<256>(), visit{}, -7, totals.data());
  CHECK(totals.to_host() == std::vector<u64>{INT_MAX, u64{INT_MAX} * (INT_MAX - 1) / 2});
}

TEST_CASE("a warp for each row visits each cell once, with a partial warp too", "[gpu]") {
  need_gpu();
  const device_array<int> cells(3200);
  ec::launch(nullptr, ec::grid_dims(2) & ec::block_dims<48>(), fill_rows{}, cells.data());
  ec::launch(nullptr, ec::grid_dims(3) & ec::block_dims(11, 3), fill_rows{}, cells.data());
  ec::launch(nullptr, ec::grid_dims(5) & ec::block_dims<64>(), fill_rows{}, cells.data());
  CHECK(cells.to_host() == std::vector(3200, 3));
}

TEST_CASE("a kernel finds its place in a user's level", "[gpu]") {
  need_gpu();
  const device_array<unsigned> out(6);
  const ec::level_dimensions<band_level, ec::dimensions<unsigned, 3>> band;
  ec::launch(nullptr, ec::grid_dims(2) & band & ec::block_dims<1>(), band_ranks{}, out.data());
  CHECK(out.to_host() == std::vector<unsigned>{0, 1, 2, 10, 11, 12});
}

TEST_CASE("a hierarchy serves a launch by <<<>>>", "[gpu]") {
  need_gpu();
  const device_array<u64> out(96);
  const auto h = ec::block_dims<32>() & ec::cover(90);
  const auto [grid, block] = ec::get_launch_dimensions(h);
  by_chevrons<<<grid, block>>>(h, out.data());
  CHECK(out.to_host() == std::vector<u64>(96, 96));
}
