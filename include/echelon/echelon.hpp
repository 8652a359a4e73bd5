#pragma once

// Everything that `import echelon;` gives, and the ECHELON_TRY and ECHELON_VERSION macros.

#include <echelon/check.hpp>
#include <echelon/error.hpp>
#include <echelon/graph.hpp>
#include <echelon/hierarchy.hpp>
#include <echelon/launch.hpp>
#include <echelon/local_accessor.hpp>
#include <echelon/tiles.hpp>
#include <echelon/version.hpp>
