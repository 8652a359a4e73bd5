#pragma once

// Launching kernels. A plain C++ compiler can use all of this but callables, which need a CUDA one.

#include <echelon/check.hpp>
#include <echelon/error.hpp>
#include <echelon/hierarchy.hpp>
#include <echelon/launch/dispatch.hpp>
#include <echelon/launch/inspect.hpp>
#include <echelon/launch/launch.hpp>
#include <echelon/launch/occupancy.hpp>
#include <echelon/launch/print.hpp>
#include <echelon/local_accessor.hpp>
