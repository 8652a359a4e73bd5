#pragma once

// A hierarchy's short name. It stands for the hierarchy in a kernel's symbol, which is what a
// profiler shows. NVRTC compiles this file too.

#include <echelon/hierarchy/hierarchy_dimensions.hpp>

namespace echelon::ECHELON_DETAIL {

// The x, y and z of each level, with 0 for a dynamic extent.
template <int... Extents>
struct grid_block {};
template <int... Extents>
struct grid_cluster_block {};

/// Any other hierarchy is its own name.
template <class H>
struct shape_name {
  using type = H;
};

template <size_t... Grid, size_t... Block>
struct shape_name<hierarchy_dimensions<thread_level, usual_level<grid_level, Grid...>,
                                       usual_level<block_level, Block...>>> {
  using type = grid_block<int(Grid == dynamic ? 0 : Grid)..., int(Block == dynamic ? 0 : Block)...>;
};

template <size_t... Grid, size_t... Cluster, size_t... Block>
struct shape_name<hierarchy_dimensions<thread_level, usual_level<grid_level, Grid...>,
                                       usual_level<cluster_level, Cluster...>,
                                       usual_level<block_level, Block...>>> {
  using type = grid_cluster_block<int(Grid == dynamic ? 0 : Grid)...,
                                  int(Cluster == dynamic ? 0 : Cluster)...,
                                  int(Block == dynamic ? 0 : Block)...>;
};

template <class Level, int X, int Y, int Z>
using named_level = usual_level<Level, X == 0 ? dynamic : u32(X), Y == 0 ? dynamic : u32(Y),
                                Z == 0 ? dynamic : u32(Z)>;

template <class Name>
struct named {
  using type = Name;
};

template <int GridX, int GridY, int GridZ, int X, int Y, int Z>
struct named<grid_block<GridX, GridY, GridZ, X, Y, Z>> {
  using type = hierarchy_dimensions<thread_level, named_level<grid_level, GridX, GridY, GridZ>,
                                    named_level<block_level, X, Y, Z>>;
};

template <int GridX, int GridY, int GridZ, int ClusterX, int ClusterY, int ClusterZ, int X, int Y,
          int Z>
struct named<grid_cluster_block<GridX, GridY, GridZ, ClusterX, ClusterY, ClusterZ, X, Y, Z>> {
  using type = hierarchy_dimensions<thread_level, named_level<grid_level, GridX, GridY, GridZ>,
                                    named_level<cluster_level, ClusterX, ClusterY, ClusterZ>,
                                    named_level<block_level, X, Y, Z>>;
};

/// The hierarchy that has this name.
template <class Name>
using shape_named = typename named<Name>::type;

}  // namespace echelon::ECHELON_DETAIL
