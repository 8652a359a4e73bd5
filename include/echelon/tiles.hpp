#pragma once

// Pieces of a range that a level holds in registers. Compiles under nvcc, clang, NVRTC and a plain
// C++ compiler.

#include <echelon/hierarchy.hpp>
#include <echelon/tiles/indexed.hpp>
#include <echelon/tiles/map.hpp>
#include <echelon/tiles/operations.hpp>
#include <echelon/tiles/tile.hpp>
#include <echelon/tiles/turns.hpp>
#include <echelon/tiles/values.hpp>
