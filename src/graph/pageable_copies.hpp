#pragma once

#include <thread>

#include "graph/plan.hpp"

namespace echelon::ECHELON_DETAIL {

/// A stream reads a copy's pageable source before the call returns, so the caller may then change
/// or free it. A graph reads it when it is launched. So such a node gets a copy of its source.
class pageable_copies {
 public:
  /// `frame` is that of the function that calls the body.
  void begin_run(const void* frame);

  /// `frame` is that of the function that called the captured one.
  void begin_step(const void* frame);

  /// For each copy of a run, in order. A nested one is that of a graph within the step.
  void take(CUgraphNode copy, plan& run, bool is_nested);

  /// A host function may fill any memory for the copies that follow it.
  void take_host_function() { written_.push_back({0, UINTPTR_MAX}); }

  struct addresses {
    std::uintptr_t first;
    std::uintptr_t end;
  };

 private:
  /// Throws if the stack at `address` is left before the copy, which happens now or in the graph.
  void require_alive(std::uintptr_t address, bool in_graph) const;

  std::thread::id body_thread_;
  std::uintptr_t run_frame_ = 0;
  std::uintptr_t step_frame_ = 0;
  std::vector<addresses> written_;  // by this run, so that only the graph can read them in time
  std::vector<addresses> read_;     // by this step
};

}  // namespace echelon::ECHELON_DETAIL
