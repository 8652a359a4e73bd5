module;

#include <echelon/module.hpp>

#include <echelon/echelon.hpp>

export module echelon;

export namespace echelon {

using echelon::library_version;

// Status checks
using echelon::check;
using echelon::check_no_throw;
using echelon::cuda_api;
using echelon::cuda_error;
using echelon::error;
using echelon::launch_error;

// Levels
using echelon::allowed_levels;
using echelon::block;
using echelon::block_level;
using echelon::cluster;
using echelon::cluster_level;
using echelon::grid;
using echelon::grid_level;
using echelon::hierarchy_level;
using echelon::lanes;
using echelon::lanes_level;
using echelon::thread;
using echelon::thread_level;
using echelon::warp;
using echelon::warp_level;
using echelon::warpgroup;
using echelon::warpgroup_level;
using echelon::warps;
using echelon::warps_level;

// Extents
using echelon::block_dims;
using echelon::cluster_dims;
using echelon::coordinates;
using echelon::cover;
using echelon::dimensions;
using echelon::dimensions_index_type;
using echelon::dynamic;
using echelon::grid_dims;
using echelon::level_dimensions;
using echelon::query_extents;

// Hierarchies
using echelon::any_hierarchy;
using echelon::cluster_launch_dimensions;
using echelon::get_launch_dimensions;
using echelon::has_level;
using echelon::has_level_or_unit;
using echelon::hierarchy_add_level;
using echelon::hierarchy_dimensions;
using echelon::launch_dimensions;
using echelon::make_hierarchy;
using echelon::make_hierarchy_fragment;
using echelon::operator&;
using echelon::operator==;

namespace hierarchy {
using echelon::hierarchy::count;
using echelon::hierarchy::extents;
using echelon::hierarchy::index;
using echelon::hierarchy::rank;
}  // namespace hierarchy

// Shared memory
using echelon::local;
using echelon::local_accessor;

// Tiles
using echelon::indexed;
using echelon::level_tile;
using echelon::map;
using echelon::maximum;
using echelon::minimum;
using echelon::plus;
using echelon::tile;
using echelon::tiles;
using echelon::values;

// Launching
using echelon::any_config;
using echelon::any_stream;
using echelon::attribute_list;
using echelon::dispatch;
using echelon::fill_device;
using echelon::inspect;
using echelon::kernel_config;
using echelon::kernel_report;
using echelon::launch;
using echelon::launch_dependents;
using echelon::launch_options;
using echelon::make_config;
using echelon::occupancy;
using echelon::occupancy_limit;
using echelon::occupancy_report;
using echelon::prepare;
using echelon::to_string;
using echelon::wait_for_dependency;
using echelon::operator<<;

// Graphs
using echelon::add_kernel_node;
using echelon::condition;
using echelon::update_kernel_node;

// GCC exports a member of an inline namespace only from within it.
inline namespace ECHELON_RELEASE {
using echelon::graph;
using echelon::graph_statistics;
}  // namespace ECHELON_RELEASE

}  // namespace echelon
