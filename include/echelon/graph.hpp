#pragma once

// CUDA graphs of launches. A plain C++ compiler can use all of this but callables. A
// run-time source gets only `condition`.

#include <echelon/graph/condition.hpp>

#ifndef __CUDACC_RTC__
#include <echelon/graph/graph.hpp>
#include <echelon/graph/kernel_node.hpp>
#include <echelon/launch.hpp>
#endif
