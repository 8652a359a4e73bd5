#pragma once

#include "graph/handles.hpp"
#include "graph/outline.hpp"

namespace echelon::ECHELON_DETAIL {

/// Run-time kernels, and copies of host memory.
using kept_alive = std::vector<std::shared_ptr<const void>>;

/// An outline with all that it refers to.
struct plan : run_outline {
  context_identity context;
  std::vector<owned_graph> captures;  // one that `allocates` is null once a graph has it
  kept_alive kept;
  bool uses_pageable_memory = false;

  /// Keeps its room.
  void clear() {
    for_vectors(*this, [](auto& own, const auto&) { own.clear(); });
    has_priorities = allocates = uses_pageable_memory = false;
  }

  void reserve_for(const plan& other) {
    for_vectors(other, [](auto& own, const auto& others) { own.reserve(others.capacity()); });
  }

  void keep(std::shared_ptr<const void> owner) {
    if (owner != nullptr && (kept.empty() || kept.back() != owner))
      kept.push_back(std::move(owner));
  }

 private:
  template <class Each>
  void for_vectors(const plan& other, Each each) {
    each(steps, other.steps);
    each(dependencies, other.dependencies);
    each(attributes, other.attributes);
    each(arguments, other.arguments);
    each(captured_nodes, other.captured_nodes);
    each(captures, other.captures);
    each(kept, other.kept);
  }
};

}  // namespace echelon::ECHELON_DETAIL
