#pragma once

#include "graph/plan.hpp"

namespace echelon::ECHELON_DETAIL {

/// Makes a step of `run`, whose stream is `stream`, from what `work` puts on the stream that it is
/// given. The step has no dependencies yet, and is an empty one if `work` does nothing.
graph_step capture_step(plan& run, CUstream stream, borrowed_function<CUstream> work);

/// Whether an address that the driver does not know is no pageable memory of the program's, but is
/// kept or allocated by the run, or by the capture that its stream is in.
bool is_graphs_own(CUdeviceptr address, const plan& run, CUstream stream);

}  // namespace echelon::ECHELON_DETAIL
