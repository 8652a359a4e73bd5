#pragma once

#include <list>
#include <memory>
#include <span>

#include "support/model_driver.hpp"

/// Adds graphs and stream capture to the model of a driver. Launching a graph launches its kernels
/// in the order that they were added, so they appear in `launches` as a stream's would. It makes
/// their copies and fills in the host's memory. The body of a loop or a branch runs once if its
/// condition starts as true.
struct model_graphs : model_driver {
  struct graph;

  struct node {
    CUgraphNodeType type;
    std::vector<CUgraphNode> dependencies{};
    std::vector<CUgraphEdgeData> edges{};
    CUDA_KERNEL_NODE_PARAMS kernel{};
    std::vector<CUlaunchAttribute> attributes{};
    std::vector<std::string> arguments{};
    std::shared_ptr<graph> child{};
    CUDA_CONDITIONAL_NODE_PARAMS conditional{};
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): as the driver takes it
    CUDA_MEMCPY3D copy{};
    CUDA_MEMSET_NODE_PARAMS_v2 fill{};

    // In an executable graph
    CUgraphNode source = nullptr;
    bool enabled = true;
    bool is_stale = false;  // an update has changed its grid, but not its %nclusterid
  };

  struct graph {
    std::list<node> nodes;
    std::vector<std::shared_ptr<void>> user_objects;
    unsigned long long flags = 0;  // of an executable graph
  };

  model_graphs();

  static graph& of(CUgraph handle) { return *reinterpret_cast<graph*>(handle); }
  static node& of(CUgraphNode handle) { return *reinterpret_cast<node*>(handle); }

  // What it answers.
  int stream_priority = 0;
  CUresult update_status = CUDA_SUCCESS;
  CUresult capture_status = CUDA_SUCCESS;
  /// The host's memory that counts as the device's. Each one's place in the list is its ID.
  std::vector<std::span<const std::byte>> device_memory;
  bool is_busy = false;  // so that no event has been reached

  // What it was asked.
  std::list<graph> live_graphs;  // executable ones too
  int kernel_updates = 0;
  int disablings = 0;
  int stale_launches = 0;
  int waits = 0;
  int contexts_named = 0;  // calls that were given a context which was not the current one
  unsigned long long launched_flags = 0;
  std::map<CUstream, CUgraph> captures;
  /// The first value of each condition, by its handle.
  std::map<CUgraphConditionalHandle, bool> conditions;
  std::list<CUgraph> bodies;
};
