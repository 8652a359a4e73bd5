#pragma once

// What the threads of a level work out together. For CUDA compilers, NVRTC among them.
//
// Each call takes a level from `thread` to `cluster`, or a tile of one. All of its threads make the
// call, and all get a result. None needs storage or a barrier from the caller, and none is a
// barrier itself.

#include <echelon/tiles.hpp>

#ifdef __CUDACC__
#include <echelon/collectives/broadcast.hpp>
#include <echelon/collectives/reduce.hpp>
#include <echelon/collectives/scan.hpp>
#include <echelon/collectives/tile_reduce.hpp>
#include <echelon/collectives/tile_scan.hpp>
#include <echelon/collectives/vote.hpp>
#else
#error "echelon: the collectives are device code, so include them in a CUDA file"
#endif
