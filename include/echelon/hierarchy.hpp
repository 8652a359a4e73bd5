#pragma once

// The shape of a launch as a type. Compiles under nvcc, clang, NVRTC and a plain C++ compiler.

#include <echelon/hierarchy/cover.hpp>
#include <echelon/hierarchy/dependency.hpp>
#include <echelon/hierarchy/hardware.hpp>
#include <echelon/hierarchy/hierarchy_dimensions.hpp>
#include <echelon/hierarchy/launch_dimensions.hpp>
#include <echelon/hierarchy/level_makers.hpp>
#include <echelon/hierarchy/make_hierarchy.hpp>
