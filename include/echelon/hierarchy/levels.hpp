#pragma once

#include <echelon/hierarchy/arithmetic.hpp>

namespace echelon {

/// The base of every level, a user's too. Each level declares three types: `product_type` is that
/// of counts and ranks within it, and `allowed_above` and `allowed_below` are lists of
/// `allowed_levels`.
///
/// A level tiles the one below it along each axis. `examples/queries.cu` has one of a user's own.
struct hierarchy_level {};

/// The levels that may stand directly above or below a level. The first one below is the unit that
/// a hierarchy counts when this level is its lowest.
template <class... Levels>
struct allowed_levels {};

struct thread_level;
struct warp_level;
struct block_level;
struct cluster_level;
struct grid_level;

namespace ECHELON_DETAIL {

template <class T>
concept level_tag = cuda::std::is_base_of_v<hierarchy_level, T>;

template <class Unit, class Level>
struct hardware_query;

/// Gives the built-in tags their hardware queries, as in `block.rank(thread)`.
template <class Level>
struct hardware_level : hierarchy_level {  // NOLINT(*-crtp-*): the tags are aggregates
  template <level_tag Unit = thread_level>
  ECHELON_DEVICE static auto count(Unit = {}) {
    return hardware_query<Unit, Level>::count();
  }
  template <level_tag Unit = thread_level>
  ECHELON_DEVICE static auto extents(Unit = {}) {
    return hardware_query<Unit, Level>::extents();
  }
  template <level_tag Unit = thread_level>
  ECHELON_DEVICE static auto rank(Unit = {}) {
    return hardware_query<Unit, Level>::rank();
  }
  template <level_tag Unit = thread_level>
  ECHELON_DEVICE static auto index(Unit = {}) {
    return hardware_query<Unit, Level>::index();
  }
};

}  // namespace ECHELON_DETAIL

/// The type of `thread`.
struct thread_level : detail::hardware_level<thread_level> {
  using product_type = detail::u32;
  using allowed_above = allowed_levels<block_level>;
  using allowed_below = allowed_levels<>;
};

/// The type of `warp`. Queries know warps, but a hierarchy stores none: they follow from the block.
struct warp_level : detail::hardware_level<warp_level> {
  using product_type = detail::u32;
  using allowed_above = allowed_levels<block_level>;
  using allowed_below = allowed_levels<thread_level>;
};

/// The type of `lanes<N>`. Like a warp, it follows from the block.
template <detail::u32 N>
struct lanes_level : detail::hardware_level<lanes_level<N>> {
  static_assert(N == 2 || N == 4 || N == 8 || N == 16 || N == 32,
                "echelon: lanes<N> divides a warp, so N is 2, 4, 8, 16 or 32");
  using product_type = detail::u32;
  using allowed_above = allowed_levels<block_level>;
  using allowed_below = allowed_levels<thread_level>;
};

/// The type of `warps<N>`. Like a warp, it follows from the block.
template <detail::u32 N>
struct warps_level : detail::hardware_level<warps_level<N>> {
  static_assert(N >= 1 && N <= 32, "echelon: warps<N> is part of a block, so N is from 1 to 32");
  using product_type = detail::u32;
  using allowed_above = allowed_levels<block_level>;
  using allowed_below = allowed_levels<thread_level>;
};

/// The type of `warpgroup`.
using warpgroup_level = warps_level<4>;

/// The type of `block`.
struct block_level : detail::hardware_level<block_level> {
  using product_type = detail::u32;
  using allowed_above = allowed_levels<grid_level, cluster_level>;
  using allowed_below = allowed_levels<thread_level>;
};

/// The type of `cluster`.
struct cluster_level : detail::hardware_level<cluster_level> {
  using product_type = detail::u32;
  using allowed_above = allowed_levels<grid_level>;
  using allowed_below = allowed_levels<block_level>;
};

/// The type of `grid`.
struct grid_level : detail::hardware_level<grid_level> {
  using product_type = detail::u64;
  using allowed_above = allowed_levels<>;
  using allowed_below = allowed_levels<block_level, cluster_level>;
};

/// One thread.
ECHELON_CONSTANT thread_level thread{};
/// `N` consecutive threads of a warp. A block's last such group may have fewer.
///
/// `N` is 2, 4, 8 or 16. `lanes<32>` is the warp.
template <detail::u32 N>
ECHELON_CONSTANT lanes_level<N> lanes{};
/// 32 consecutive threads of a block. Its last warp may have fewer.
ECHELON_CONSTANT warp_level warp{};
/// `N` consecutive warps of a block. Its last such group may have fewer.
///
/// `N` is from 1 to 32.
template <detail::u32 N>
ECHELON_CONSTANT warps_level<N> warps{};
/// `warps<4>`, which Hopper's matrix instructions work in.
ECHELON_CONSTANT warpgroup_level warpgroup{};
/// The threads that share a multiprocessor's shared memory.
ECHELON_CONSTANT block_level block{};
/// The blocks that can reach each other's shared memory. Needs sm_90.
ECHELON_CONSTANT cluster_level cluster{};
/// All threads of a launch.
ECHELON_CONSTANT grid_level grid{};

}  // namespace echelon
