#pragma once

// Queries for device code that has no hierarchy at hand. They run the same arithmetic over a
// hierarchy that is filled from the hardware's registers.

#include <echelon/hierarchy/hierarchy_dimensions.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

template <class Level>
using dynamic_level = level_dimensions<Level, dimensions<u32, dynamic, dynamic, dynamic>>;

template <class Level>
ECHELON_DEVICE dynamic_level<Level> level_from(coordinates<u32> extents) {
  return dimensions<u32, dynamic, dynamic, dynamic>(extents.x, extents.y, extents.z);
}

template <class Unit, class Level>
struct hardware_query {
  ECHELON_DEVICE static auto running() {
    const running_launch launch = read_launch<Unit>();
    const auto threads = level_from<block_level>(launch.threads_per_block);
    if constexpr (height<Unit> == cluster_height || height<Level> == cluster_height) {
      return hierarchy_dimensions<thread_level, dynamic_level<grid_level>,
                                  dynamic_level<cluster_level>, dynamic_level<block_level>>(
          level_from<grid_level>(launch.clusters_per_grid),
          level_from<cluster_level>(launch.blocks_per_cluster), threads);
    } else {
      return hierarchy_dimensions<thread_level, dynamic_level<grid_level>,
                                  dynamic_level<block_level>>(
          level_from<grid_level>(launch.blocks_per_grid), threads);
    }
  }

  ECHELON_DEVICE static auto count() { return running().count(Unit{}, Level{}); }
  ECHELON_DEVICE static auto extents() { return running().extents(Unit{}, Level{}); }
  ECHELON_DEVICE static auto rank() { return running().rank(Unit{}, Level{}); }
  ECHELON_DEVICE static auto index() { return running().index(Unit{}, Level{}); }
};

}  // namespace ECHELON_DETAIL

namespace hierarchy {

/// The number of units in the level of the running launch.
template <detail::level_tag Unit = thread_level, detail::level_tag Level = grid_level>
ECHELON_DEVICE_QUERY auto count(Unit = {}, Level = {}) {
  return detail::hardware_query<Unit, Level>::count();
}

/// The number of units in the level of the running launch, along each axis.
template <detail::level_tag Unit = thread_level, detail::level_tag Level = grid_level>
ECHELON_DEVICE_QUERY auto extents(Unit = {}, Level = {}) {
  return detail::hardware_query<Unit, Level>::extents();
}

/// The number of the calling thread's unit within its level.
template <detail::level_tag Unit = thread_level, detail::level_tag Level = grid_level>
ECHELON_DEVICE_QUERY auto rank(Unit = {}, Level = {}) {
  return detail::hardware_query<Unit, Level>::rank();
}

/// The position of the calling thread's unit within its level, along each axis.
template <detail::level_tag Unit = thread_level, detail::level_tag Level = grid_level>
ECHELON_DEVICE_QUERY auto index(Unit = {}, Level = {}) {
  return detail::hardware_query<Unit, Level>::index();
}

}  // namespace hierarchy
}  // namespace echelon
