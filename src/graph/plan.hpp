#pragma once

#include <algorithm>
#include <echelon/graph/borrowed.hpp>
#include <string>

#include "graph/handles.hpp"
#include "graph/outline.hpp"

namespace echelon::ECHELON_DETAIL {

inline CUdeviceptr address_of(const void* pointer) {
  return reinterpret_cast<CUdeviceptr>(pointer);
}

struct memory_range {
  CUdeviceptr first;
  size_t bytes;
};

inline bool overlaps_any(std::span<const memory_range> ranges, memory_range one) {
  return std::ranges::any_of(ranges, [&](memory_range each) {
    return one.first < each.first + each.bytes && each.first < one.first + one.bytes;
  });
}

/// An outline with all that it refers to.
struct plan : run_outline {
  graph_context* context = nullptr;
  std::vector<owned_graph> captures;  // one that `allocates` is null once a graph has it
  kept_alive kept;
  std::vector<std::shared_ptr<const std::string>> sources;  // of copies, taken from pageable memory
  std::vector<memory_range> pageable_targets;
  std::vector<memory_range> unfreed;  // of what its captured steps allocate

  /// Keeps its room.
  void clear() {
    for_vectors(*this, [](auto& own, const auto&) { own.clear(); });
    has_priorities = allocates = false;
  }

  void reserve_for(const plan& other) {
    for_vectors(other, [](auto& own, const auto& others) { own.reserve(others.capacity()); });
  }

  void keep(std::shared_ptr<const void> owner) {
    if (owner != nullptr && (kept.empty() || kept.back() != owner))
      kept.push_back(std::move(owner));
  }

  void add_source(const std::shared_ptr<const std::string>& bytes) {
    sources.push_back(bytes);
    keep(bytes);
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
    each(transfers, other.transfers);
    each(conditions, other.conditions);
    each(condition_words, other.condition_words);
    each(uses, other.uses);
    each(kept, other.kept);
    each(sources, other.sources);
    each(pageable_targets, other.pageable_targets);
    each(unfreed, other.unfreed);
  }
};

}  // namespace echelon::ECHELON_DETAIL
