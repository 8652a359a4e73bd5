#pragma once

#include <echelon/hierarchy/storage.hpp>

namespace echelon::ECHELON_DETAIL {

/// Checks the unit and level of a query against a hierarchy, and gives the query's range of heights
/// and result types.
template <class Outline, class Unit, class Level>
struct outline_span {
  using traits = Outline;

  template <class Tag>
  static constexpr bool implied_cluster =
      cuda::std::is_same_v<Tag, cluster_level> && !traits::template knows<cluster_level> &&
      traits::template knows<block_level>;
  template <class Tag>
  static constexpr bool implied_group =
      is_sub_group<height<Tag>> && traits::template knows<thread_level> &&
      traits::template has<block_level>;
  template <class Tag>
  static constexpr bool usable =
      traits::template knows<Tag> || implied_cluster<Tag> || implied_group<Tag>;

  static constexpr bool ordered = height<Unit> <= height<Level>;
  static constexpr int low = implied_cluster<Unit> ? block_height : height<Unit>;
  static constexpr int high = implied_cluster<Level> ? block_height : height<Level>;

  static_assert(ordered,
                "echelon: a query's unit must not be above its level; write (unit, level), as in "
                "count(thread, block)");
  static_assert(!ordered || (usable<Unit> && usable<Level>),
                "echelon: the hierarchy lacks a level that the query names");
  static_assert(!(is_sub_group<high> && threads_at<low> == 0) &&
                    !(is_sub_group<low> && threads_at<high> == 0 && high < block_height),
                "echelon: lanes and warps relate only to threads, to each other, and to the block "
                "and the levels above it");
  static_assert(!ordered || threads_at<high> % (is_sub_group<low> ? threads_at<low> : 1) == 0,
                "echelon: warps<M> is a unit of warps<N> only if M divides N");
  static_assert(traits::stacks,
                "echelon: neighbouring levels must list each other in allowed_above or "
                "allowed_below");
  static_assert(!traits::cover_lacks_block || high < grid_height,
                "echelon: cover needs a block; join it with block_dims");

  static constexpr bool wide = traits::template is_wide<low, high>;
  using declared_type = typename Level::product_type;
  using count_type =
      cuda::std::conditional_t<wide && sizeof(declared_type) < sizeof(u64), u64, declared_type>;

  // The hardware keeps each axis of a grid of blocks within 32 bits.
  using index_type =
      cuda::std::conditional_t<wide && (low < block_height || high > grid_height), u64, u32>;
};

template <class Shape, class Unit, class Level>
using span = outline_span<typename shape_traits<Shape>::outline_type, Unit, Level>;

}  // namespace echelon::ECHELON_DETAIL
