#pragma once

// One run of a graph's body, as plain values. What a step has many of lies in one vector for all
// steps, so that a warm run allocates nothing.

#include <array>
#include <echelon/launch/request.hpp>
#include <span>
#include <vector>

#include "graph/context.hpp"

namespace echelon::ECHELON_DETAIL {

/// A step's part of one of the outline's vectors.
struct slice {
  size_t first = 0;
  size_t count = 0;

  template <class Vector>
  [[nodiscard]] auto of(Vector& all) const {
    return std::span(all).subspan(first, count);
  }
};

/// A launch that was admitted, but for its attributes and arguments.
struct kernel_call {
  kernel_state* kernel;
  CUfunction function;
  coordinates<u32> grid;  // as the driver counts it
  coordinates<u32> block;
  u32 shared_bytes;
  bool overlaps;  // may start before the kernels that it follows have ended
  bool declares_cluster;
  std::array<char, 2> no_padding{};

  // As they were asked for. No cluster is all zeros.
  coordinates<u32> blocks;
  coordinates<u32> cluster;

  [[nodiscard]] launch_shape shape() const {
    const auto wide = [](coordinates<u32> each) {
      return coordinates<u64>{each.x, each.y, each.z};
    };
    const bool clustered = cluster.x != 0;
    return {wide(blocks), clustered ? wide(cluster) : wide({1, 1, 1}), wide(block), clustered};
  }
};

enum class step_kind : u64 {  // NOLINT(performance-enum-size): no padding
  empty,
  kernel,
  captured,
  transfer,
  loop,
  branch
};

/// The steps of a loop's or a branch's body come straight after it, and name it by its index and 1.
inline constexpr size_t outermost = 0;

struct graph_step {
  step_kind kind = step_kind::empty;
  size_t parent = outermost;
  slice dependencies{};

  // A kernel's
  kernel_call call{};
  slice attributes{};
  slice arguments{};

  size_t item = 0;  // which of the run's captured graphs, transfers or conditions it has
  slice captured_nodes{};

  [[nodiscard]] bool has_body() const { return kind >= step_kind::loop; }
};

// Two runs are first compared as bytes.
static_assert(std::has_unique_object_representations_v<graph_step>);

/// An update of a captured step can change none of these but the grid. Of a kernel's cluster, the
/// driver would silently keep the old one.
struct captured_node {
  CUgraphNodeType type;
  const void* function = nullptr;
  coordinates<u32> cluster{};
  int priority = 0;
  bool cooperative = false;
  coordinates<u32> grid{};

  bool operator==(const captured_node&) const = default;
};

/// A copy of `width` bytes, or a fill of rows that have `width` units.
struct transfer {
  CUdeviceptr to;
  CUdeviceptr from = 0;
  memory_facts target{};  // since a node belongs to the allocation, and not to the address
  memory_facts source{};
  size_t width;
  size_t unit = 0;  // its bytes, and 0 for a copy
  size_t rows = 1;
  size_t pitch = 0;
  u32 value = 0;

  bool operator==(const transfer&) const = default;
};

struct planned_condition {
  size_t parent;
  bool initial;

  bool operator==(const planned_condition&) const = default;
};

/// A step's use of what a linked argument stands for.
struct linked_use {
  const void* source = nullptr;
  bool writes = false;
  size_t step = 0;
};

struct run_outline {
  std::vector<graph_step> steps;
  std::vector<size_t> dependencies;           // of earlier steps, each step's in rising order
  std::vector<CUlaunchAttribute> attributes;  // with every unused byte zero
  std::vector<u64> arguments;                 // see argument_words.hpp
  std::vector<captured_node> captured_nodes;
  std::vector<transfer> transfers;
  std::vector<planned_condition> conditions;
  std::vector<size_t> condition_words;  // which of `arguments` hold the index of one
  std::vector<linked_use> uses;         // in the order of their steps

  unsigned long long context_id = 0;
  int stream_priority = 0;
  bool has_priorities = false;  // a kernel has one of its own
  bool allocates = false;       // a captured step has a node that the driver cannot copy or update
};

}  // namespace echelon::ECHELON_DETAIL
