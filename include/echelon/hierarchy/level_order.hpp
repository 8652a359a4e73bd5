#pragma once

// Levels are ordered by a number, their height. A query then covers the levels whose height lies in
// a range, which needs no walk over a list of types.

#include <echelon/hierarchy/levels.hpp>

namespace echelon::ECHELON_DETAIL {

// The gaps leave room for users' levels.
inline constexpr int thread_height = 0;
inline constexpr int lanes_height = 50;  // plus N
inline constexpr int warp_height = 100;
inline constexpr int warps_height = 150;  // plus N
inline constexpr int block_height = 200;
inline constexpr int cluster_height = 300;
inline constexpr int grid_height = 400;

inline constexpr u32 threads_per_warp = 32;

ECHELON_HOST_DEVICE constexpr u32 threads_in(int height) {
  const auto of_lanes = static_cast<u32>(height - lanes_height);
  const auto of_warps = static_cast<u32>(height - warps_height);
  if (height == thread_height) return 1;
  if (height == warp_height) return threads_per_warp;
  if (of_lanes <= 16) return of_lanes;
  return of_warps <= 32 ? of_warps * threads_per_warp : 0;
}

/// The threads in a whole sub-group: `lanes<N>`, `warp` or `warps<N>`. 1 for `thread`, else 0.
template <int Height>
inline constexpr u32 threads_at = threads_in(Height);

template <int Height>
inline constexpr bool is_sub_group = threads_at<Height> > 1;

template <class... Below>
ECHELON_HOST_DEVICE constexpr int height_over(allowed_levels<Below...>);

/// A user's level stands just over the highest level that it allows below itself.
template <class Level>
inline constexpr int height = detail::height_over(typename Level::allowed_below{});
template <>
inline constexpr int height<thread_level> = thread_height;
template <>
inline constexpr int height<warp_level> = warp_height;
template <u32 N>
inline constexpr int height<lanes_level<N>> = N == 32 ? warp_height : lanes_height + int{N};
template <u32 N>
inline constexpr int height<warps_level<N>> = N == 1 ? warp_height : warps_height + int{N};
template <>
inline constexpr int height<block_level> = block_height;
template <>
inline constexpr int height<cluster_level> = cluster_height;
template <>
inline constexpr int height<grid_level> = grid_height;

template <class... Below>
ECHELON_HOST_DEVICE constexpr int height_over(allowed_levels<Below...>) {
  static_assert(sizeof...(Below) > 0, "echelon: a level needs at least one level in allowed_below");
  int highest = thread_height;
  ((highest = height<Below> > highest ? height<Below> : highest), ...);
  return highest + 1;
}

/// Whether the level is above `Low` and at most `High`.
template <int Low, int High, class Level>
inline constexpr bool is_between = (Low < height<Level>) && (height<Level> <= High);

template <class Level, class List>
inline constexpr bool is_listed = false;
template <class Level, class... Levels>
inline constexpr bool is_listed<Level, allowed_levels<Levels...>> =
    (cuda::std::is_same_v<Level, Levels> || ...);

/// Whether each level, from the top down, may stand directly on the next. One side's word is
/// enough, since the built-in levels cannot know a user's.
template <class... Levels>
inline constexpr bool levels_stack = true;
template <class Upper, class Lower, class... Rest>
inline constexpr bool levels_stack<Upper, Lower, Rest...> =
    (is_listed<Lower, typename Upper::allowed_below> ||
     is_listed<Upper, typename Lower::allowed_above>) &&
    height<Upper> > height<Lower>&& levels_stack<Lower, Rest...>;

template <class List>
struct first_of;
template <template <class...> class List, class First, class... Rest>
struct first_of<List<First, Rest...>> {
  using type = First;
};

template <class Level>
using default_unit = typename first_of<typename Level::allowed_below>::type;

template <class... Levels>
struct tag_list {};

/// Moves tags from `Rest` to `Done` until the place of `Level` is reached.
template <class Level, class Done, class Rest>
struct insert_tag;
template <class Level, class... Done>
struct insert_tag<Level, tag_list<Done...>, tag_list<>> {
  using type = tag_list<Done..., Level>;
};
template <class Level, class... Done, class Next, class... Rest>
struct insert_tag<Level, tag_list<Done...>, tag_list<Next, Rest...>> {
  using type = cuda::std::conditional_t<
      (height<Level> > height<Next>), tag_list<Done..., Level, Next, Rest...>,
      typename insert_tag<Level, tag_list<Done..., Next>, tag_list<Rest...>>::type>;
};

/// The tags whose height is above `Low` and at most `High`, from the top down.
template <int Low, int High, class... Levels>
struct sorted_tags {
  using type = tag_list<>;
};
template <int Low, int High, class Level, class... Rest>
struct sorted_tags<Low, High, Level, Rest...> {
  using others = typename sorted_tags<Low, High, Rest...>::type;
  using type =
      cuda::std::conditional_t<is_between<Low, High, Level>,
                               typename insert_tag<Level, tag_list<>, others>::type, others>;
};

inline constexpr int any_height = 1 << 30;

}  // namespace echelon::ECHELON_DETAIL
