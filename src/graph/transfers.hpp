#pragma once

// The copies and fills of a run.

#include "graph/plan.hpp"

namespace echelon::ECHELON_DETAIL {

/// Takes a pageable source into `run`, or shares the same bytes of `last`, which may be null.
transfer plan_copy(plan& run, const plan* last, CUstream stream, void* to, const void* from,
                   size_t bytes);

/// Calls `add` for each step of a fill, in order. `value` has `size` bytes.
void plan_fill(const plan& run, CUstream stream, CUdeviceptr to, const void* value, size_t size,
               size_t bytes, borrowed_function<const transfer&> add);

CUgraphNodeParams parameters_for(const transfer& step, const stream_scope& scope);

}  // namespace echelon::ECHELON_DETAIL
