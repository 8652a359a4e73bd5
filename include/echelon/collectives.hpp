#pragma once

// What the threads of a level work out together. For CUDA compilers, NVRTC among them.
//
// Each call takes a level from `lanes<N>` to `cluster`. All of its threads make the call, and all
// get a result. None needs storage or a barrier from the caller, and none is a barrier itself.

#include <echelon/hierarchy.hpp>

#ifdef __CUDACC__
#include <echelon/collectives/broadcast.hpp>
#include <echelon/collectives/reduce.hpp>
#include <echelon/collectives/scan.hpp>
#include <echelon/collectives/vote.hpp>
#else
#error "echelon: the collectives are device code, so include them in a CUDA file"
#endif
