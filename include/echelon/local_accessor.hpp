#pragma once

// Shared memory as a kernel argument. Compiles wherever <echelon/hierarchy.hpp> does.

#include <echelon/local_accessor/local_accessor.hpp>
