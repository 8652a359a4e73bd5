#pragma once

#include <echelon/hierarchy/hierarchy_dimensions.hpp>

namespace echelon::ECHELON_DETAIL {

/// Up to this size, each thread does best to combine the warps' totals by itself.
inline constexpr u32 small_team = 4 * threads_per_warp;

/// The threads of one block that make a call together: a sub-group, or all of them.
template <class Shape, int Height>
struct team {
  using block = meeting<Shape, block_level>;
  static constexpr int height = Height;
  /// No team has more threads.
  static constexpr u32 most =
      Height == block_height ? u32{block::most_threads} : threads_at<Height>;
  /// Whether each has that many.
  static constexpr bool is_fixed = Height == block_height ? block::block_threads != dynamic
                                                          : detail::divides_block<Shape, most>();
  static constexpr u32 most_warps = detail::groups_for<threads_per_warp>(most);
  /// The most that it has if it is small.
  static constexpr u32 few_warps = most < small_team ? most_warps : small_team / threads_per_warp;
  static constexpr bool has_whole_warps = detail::divides_block<Shape, threads_per_warp>();

  const Shape* h;
  position at = detail::read_position<Shape>();

  __device__ __forceinline__ u32 rank() const {
    return detail::rank_between<u32, thread_height, Height>(h, at);
  }

  __device__ __forceinline__ u32 size() const {
    return detail::sharers<thread_height, Height>(h, at);
  }
  __device__ __forceinline__ u32 lane() const { return rank() % threads_per_warp; }
  __device__ __forceinline__ u32 warp() const { return rank() / threads_per_warp; }
  __device__ __forceinline__ u32 warps() const {
    return detail::groups_for<threads_per_warp>(size());
  }

  /// The caller's team at another height.
  template <int Other>
  __device__ __forceinline__ team<Shape, Other> as() const {
    return {h, at};
  }

  /// For a team within a warp.
  __device__ __forceinline__ u32 mask() const { return lane_mask(most, as<block_height>().rank()); }

  __device__ __forceinline__ void sync() const { detail::meet<Height>(h); }

  /// The team's own shared memory. Each algorithm has a `Scratch` of its own, so that one need not
  /// wait for the last reads of another.
  template <class Scratch, bool Pinned = false>
  __device__ __forceinline__ Scratch& scratch() const {
    // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): shared memory is never initialised
    __shared__ Scratch all[(block::most_threads + most - 1) / most];
    Scratch& own = all[detail::rank_between<u32, Height, block_height>(h, at)];
    if constexpr (!Pinned) return own;
    // On Hopper an address takes a slow register to make. This keeps it from being made anew in
    // each branch, between the barriers.
    auto address = static_cast<u32>(__cvta_generic_to_shared(&own));
    asm("" : "+r"(address));
    return *static_cast<Scratch*>(__cvta_shared_to_generic(address));
  }
};

/// Checks the level of a collective, and says which team does the work within a block.
template <class H, class Level>
struct gathering {
  using shape = typename hierarchy_traits<H>::shape_type;
  using level = meeting<shape, Level>;
  static_assert(level::height != grid_height,
                "echelon: a collective's level is at most the cluster. For the grid, pass the "
                "kernel a grid_value");

  static constexpr bool spans_blocks =
      level::height == cluster_height && ECHELON_SM_90 &&
      static_count_between<shape, block_height, cluster_height> != 1;
  static constexpr int height = level::height < block_height              ? level::height
                                : level::most_threads <= threads_per_warp ? warp_height
                                                                          : block_height;

  __device__ __forceinline__ static team<shape, height> team_of(const H& h) {
    return {level::checked(&h)};
  }

  /// Those that the caller's level really has.
  __device__ __forceinline__ static u32 threads(const H& h) {
    if constexpr (spans_blocks)
      return h.count(thread_level{}, Level{});
    else
      return team_of(h).size();
  }
};

}  // namespace echelon::ECHELON_DETAIL
