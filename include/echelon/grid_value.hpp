#pragma once

// Reduces, scans and selections over a whole grid, in one launch. A CUDA compiler gets the
// collectives with it, NVRTC only what a kernel takes, and a plain C++ compiler what the host
// needs.

#include <echelon/grid_value/reducer.hpp>
#include <echelon/grid_value/result.hpp>

#ifndef __CUDACC_RTC__
#include <echelon/grid_value/grid_value.hpp>
#endif
