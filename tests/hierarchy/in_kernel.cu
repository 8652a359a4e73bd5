// Sub-groups, strides over several extents, and barriers on the GPU.
#include <cooperative_groups.h>

#include "support/test.hpp"

namespace {

namespace cg = cooperative_groups;

/// Counts the threads that got every answer right.
struct compare_groups {
  __device__ void operator()(auto h, unsigned* right) const {
    const auto block = cg::this_thread_block();
    const auto tile = cg::tiled_partition<8>(block);
    const unsigned me = block.thread_rank();
    const bool same = h.rank(ec::thread, ec::lanes<8>) == tile.thread_rank() &&
                      h.rank(ec::lanes<8>, ec::block) == tile.meta_group_rank() &&
                      h.count(ec::lanes<8>, ec::block) == tile.meta_group_size() &&
                      h.rank(ec::warp, ec::warpgroup) == me / 32 % 4 &&
                      h.index(ec::warps<3>, ec::block).x == me / 96 &&
                      ec::warpgroup.rank(ec::lanes<16>) == me % 128 / 16 &&
                      ec::hierarchy::rank(ec::warpgroup) == h.rank(ec::warpgroup) &&
                      h.is_first(ec::thread, ec::lanes<8>) == (me % 8 == 0) &&
                      h.is_first(ec::warp, ec::block) == (me < 32) &&
                      h.is_first(ec::block, ec::cluster) == (h.rank(ec::block, ec::cluster) == 0) &&
                      h.is_first() == (h.rank() == 0);
    if (same) atomicAdd(right, 1);
  }
};

struct visit_cells {
  __device__ void operator()(auto h, int* cells, int nx, int ny, unsigned nz) const {
    for (const auto [x, y, z] : h.stride({nx, ny, nz})) atomicAdd(&cells[(z * ny + y) * nx + x], 1);
    for (const auto [x, y] : h.stride({nx, ny})) atomicAdd(&cells[y * nx + x], 10);
    for (const int z : h.stride(static_cast<int>(nz), ec::warpgroup, ec::grid)) {
      for (const auto [x, y] : h.stride({nx, ny}, ec::thread, ec::warpgroup))
        atomicAdd(&cells[(z * ny + y) * nx + x], 100);
    }
  }
};

/// In each round, every thread takes the value of the next one in its level. Without the barriers,
/// the threads that do not sleep would read too early.
template <class Level>
struct rotate {
  __device__ void operator()(auto h, unsigned* values, unsigned around) const {
    const auto whole = h.template count_as<unsigned>(ec::thread, Level{});
    const auto own = h.template rank_as<unsigned>(ec::thread, Level{});
    // In a grid, the threads of a cluster of several dimensions are not consecutive.
    const unsigned me = std::is_same_v<Level, ec::cluster_level>
                            ? h.template rank_as<unsigned>(Level{}) * whole + own
                            : h.template rank_as<unsigned>();
    const unsigned start = me - own;
    const unsigned size = min(whole, around - start % around);
    unsigned value = me;
    for (unsigned round = 0; round < 3; ++round) {
      if ((me + me / 32 + round) % 3 == 0) __nanosleep(500);
      values[me] = value;
      h.sync(Level{});
      value = values[start + (me - start + 1) % size];
      h.sync(Level{});
    }
    values[me] = value - start == (me - start + 3) % size ? 1 : 0;
  }
};

template <class Level, class Config>
void check_barrier(Level level, const Config& shape, bool cooperative = false) {
  const auto config = ec::make_config(shape, {.cooperative = cooperative});
  const auto whole = shape.template count_as<unsigned>(ec::thread, level);
  const bool spans_blocks = cooperative || std::is_same_v<Level, ec::cluster_level>;
  const device_array<unsigned> values(shape.count());
  ec::launch(nullptr, config, rotate<Level>{}, values.data(),
             spans_blocks ? whole : shape.count(ec::thread, ec::block));
  CAPTURE(ec::to_string(shape), whole);
  CHECK(std::ranges::count(values.to_host(), 1U) == std::ssize(values));
}

/// Groups of all these sizes wait at once, since nothing holds the block together.
template <unsigned... Sizes>
struct mixed_sizes {
  __device__ void operator()(auto h, unsigned* values) const {
    const unsigned threads = h.count(ec::thread, ec::block);
    ((rotate<ec::warps_level<Sizes>>{}(h, values, threads), values += h.count()), ...);
  }
};

/// Half of the blocks come to the barrier more than ten seconds after the others.
struct comes_late {
  __device__ void operator()(auto h, unsigned* passed) const {
    const auto now = [] {
      unsigned long long nanoseconds = 0;
      asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
      return nanoseconds;
    };
    const bool is_late = h.rank(ec::block) >= h.count(ec::block) / 2;
    for (const auto start = now(); is_late && now() - start < 10'500'000'000;) continue;
    h.sync(ec::grid);
    atomicAdd(passed, 1);
  }
};

struct both_grid_barriers {
  __device__ void operator()(auto h, unsigned* counts) const {
    for (unsigned round = 0; round < 6; ++round) {
      atomicAdd(&counts[round], 1);
      if (round % 3 == 0)
        cg::this_grid().sync();
      else
        h.sync(ec::grid);
      if (counts[round] != h.count()) atomicAdd(&counts[6], 1);
    }
  }
};

}  // namespace

TEST_CASE("sub-groups agree with cooperative groups", "[gpu]") {
  need_gpu(9);
  const device_array<unsigned> right(1);
  ec::launch(nullptr, ec::grid_dims(2, 2) & ec::block_dims<16, 8, 2>(), compare_groups{},
             right.data());
  ec::launch(nullptr, ec::grid_dims(3) & ec::cluster_dims<2>() & ec::block_dims(50, 3),
             compare_groups{}, right.data());
  CHECK(right.to_host()[0] == 1024 + 900);
}

TEST_CASE("a stride over several extents visits each cell once", "[gpu]") {
  need_gpu();
  const auto check = [](auto h) {
    const device_array<int> cells(std::size_t{45} * 17 * 6);
    ec::launch(nullptr, h, visit_cells{}, cells.data(), 45, 17, 6U);
    std::vector<int> expected(cells.size(), 101);
    std::fill_n(expected.begin(), 45 * 17, 111);
    CHECK(cells.to_host() == expected);
  };
  check(ec::block_dims<200>() & ec::cover(3).per(ec::warpgroup));
  check(ec::block_dims(7, 3, 2) & ec::grid_dims(2, 3, 2));
}

TEST_CASE("each level within a block has a barrier, also its partial last group", "[gpu]") {
  need_gpu();
  for (const unsigned threads : {1U, 45U, 128U, 300U, 512U, 777U, 960U}) {
    const auto h = ec::grid_dims(3) & ec::block_dims(threads);
    check_barrier(ec::lanes<4>, h);
    check_barrier(ec::warp, h);
    check_barrier(ec::warps<2>, h);
    check_barrier(ec::warps<5>, h);
    check_barrier(ec::warpgroup, h);
    check_barrier(ec::block, h);
  }
  check_barrier(ec::warpgroup, ec::grid_dims(3) & ec::block_dims<32, 32>());
  check_barrier(ec::cluster, ec::grid_dims(3) & ec::block_dims<96>());
}

TEST_CASE("groups of several sizes wait at once", "[gpu]") {
  need_gpu();
  const auto check = [](auto block) {
    const auto h = ec::grid_dims(40) & block;
    const device_array<unsigned> values(7 * h.count());
    ec::launch(nullptr, h, mixed_sizes<2, 4, 3, 8, 5, 16, 3>{}, values.data());
    CAPTURE(ec::to_string(h));
    CHECK(std::ranges::count(values.to_host(), 1U) == std::ssize(values));
  };
  check(ec::block_dims<256>());
  check(ec::block_dims<768>());
  check(ec::block_dims<1024>());
  for (const int threads : {40, 97, 384, 500, 641, 1000, 1024}) check(ec::block_dims(threads));
}

TEST_CASE("a cooperative grid waits for as long as its blocks take", "[gpu]") {
  need_gpu();
  const device_array<unsigned> passed(1);
  const auto block = ec::block_dims<1>();
  const int blocks = 2 * ec::occupancy(nullptr, block, comes_late{}, nullptr).multiprocessors;
  ec::launch(nullptr, ec::make_config(block & ec::grid_dims(blocks), {.cooperative = true}),
             comes_late{}, passed.data());
  CHECK(std::cmp_equal(passed.to_host()[0], blocks));
}

TEST_CASE("a cluster and a cooperative grid have barriers", "[gpu]") {
  need_gpu(9);
  check_barrier(ec::cluster, ec::grid_dims(3) & ec::cluster_dims<2, 2>() & ec::block_dims(77));
  check_barrier(ec::grid, ec::grid_dims(5, 3) & ec::block_dims(10, 9), true);
  check_barrier(ec::grid, ec::grid_dims(1, 1) & ec::block_dims(10, 9), true);
  check_barrier(ec::grid, ec::grid_dims(5) & ec::cluster_dims<2>() & ec::block_dims<64>(), true);
}

TEST_CASE("the grid's barrier takes turns with that of cooperative groups", "[gpu]") {
  need_gpu();
  const device_array<unsigned> counts(7);
  const auto block = ec::make_config(ec::block_dims<128>(), {.cooperative = true});
  const auto config = ec::fill_device(nullptr, block, both_grid_barriers{}, counts.data());
  ec::launch(nullptr, config, both_grid_barriers{}, counts.data());
  CHECK(counts.to_host()[5] == config.hierarchy.count());
  CHECK(counts.to_host()[6] == 0);
}
