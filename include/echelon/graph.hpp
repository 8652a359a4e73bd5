#pragma once

// CUDA graphs of launches. A plain C++ compiler can use all of this but callables.

#include <echelon/graph/graph.hpp>
#include <echelon/graph/kernel_node.hpp>
#include <echelon/launch.hpp>
