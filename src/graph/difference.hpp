#pragma once

// The edges of a run, and what it takes to go from one run to the next. All of it is pure.

#include "graph/outline.hpp"

namespace echelon::ECHELON_DETAIL {

struct graph_edge {
  size_t from;
  size_t to;
  bool programmatic;

  bool operator==(const graph_edge&) const = default;
};

/// In the order of `to`. An empty step has none: what follows it follows what it followed.
std::vector<graph_edge> edges_of(const run_outline& run);

/// Gives each empty step, where it can, a kernel of the run as a stand-in. That node is disabled,
/// so that a later run can put its launch there with no build.
run_outline with_stand_ins(run_outline run);

/// What an executable graph has, which no update of one node changes.
struct graph_structure {
  graph_structure() = default;
  explicit graph_structure(run_outline built);

  run_outline run;
  /// For each step, whether its node cannot be disabled. A cooperative one then fails on the
  /// device, and CUDA does not say what a programmatic edge then means.
  std::vector<bool> must_run;
};

enum class revision : unsigned char {
  nodes,       ///< each changed step is updated by itself
  attributes,  ///< a value of an attribute differs, which only an update of the whole can change
  rebuild,
};

/// How a graph that was `built`, and last updated to `held`, comes to run `next`. Unless it must be
/// rebuilt, `changed` gets the steps that differ.
revision compare(const graph_structure& built, const run_outline& held, const run_outline& next,
                 std::vector<size_t>& changed);

/// For a step that `compare` found to be changed: whether it runs a kernel in both, with two grids.
bool changes_grid(const run_outline& held, const run_outline& next, size_t index);

}  // namespace echelon::ECHELON_DETAIL
