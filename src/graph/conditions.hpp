#pragma once

// A run's conditions, and the rules for its loops and branches.

#include "graph/plan.hpp"
#include "launch/links.hpp"

namespace echelon::ECHELON_DETAIL {

/// Of every condition. It refuses one of another run, and leaves only its index.
link_source& condition_source();

/// Notes where the `words` of a launch whose arguments have these `sizes` hold a condition.
void note_conditions(run_outline& run, slice words, const argument_size* sizes);

/// Whether no two nodes within the loop at `index` can run at once.
bool is_chain(const run_outline& run, size_t index);

/// Throws for a loop that no launch in its body could end.
void require_loops_end(const run_outline& run);

/// Throws for what CUDA allows in no body, among the steps of `run` from `first` on.
void require_fit_for_body(const plan& run, size_t first);

using condition_handles = std::vector<CUgraphConditionalHandle>;

/// The run's arguments as its kernels get them. They may be in `room`.
std::span<u64> arguments_with(const condition_handles& handles, run_outline& run,
                              std::vector<u64>& room);

}  // namespace echelon::ECHELON_DETAIL
