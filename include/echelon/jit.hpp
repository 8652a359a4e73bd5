#pragma once

// Everything that `import echelon.jit;` gives. A plain C++ compiler can use all of it.

#include <echelon/echelon.hpp>
#include <echelon/jit/cache.hpp>
#include <echelon/jit/check.hpp>
#include <echelon/jit/error.hpp>
#include <echelon/jit/link.hpp>
#include <echelon/jit/program.hpp>
#include <echelon/jit/search.hpp>
#include <echelon/jit/tune.hpp>
#include <echelon/jit/winners.hpp>
#include <echelon/jit/workers.hpp>
