#pragma once

// What the entry point that `program::specialize` generates needs. Only NVRTC compiles this file.

#include <echelon/hierarchy.hpp>
#include <echelon/jit/layout.hpp>
#include <echelon/launch/entry.hpp>
#include <echelon/local_accessor.hpp>
