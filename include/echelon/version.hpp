#pragma once

// The one place that states the version. CMake and ./dev read these three lines.

#include <echelon/linkage.hpp>

/// The first number of the version: the 0 of 0.2.1.
#define ECHELON_VERSION_MAJOR 0
/// The second number of the version: the 2 of 0.2.1.
#define ECHELON_VERSION_MINOR 2
/// The third number of the version: the 1 of 0.2.1.
#define ECHELON_VERSION_PATCH 0

/// The version as one number, to compare in `#if`. 0.2.1 is 201, and 1.0.0 is 10000.
#define ECHELON_VERSION \
  (ECHELON_VERSION_MAJOR * 10000 + ECHELON_VERSION_MINOR * 100 + ECHELON_VERSION_PATCH)

namespace echelon {

/// `ECHELON_VERSION`, for a file that imports echelon and so has none of its macros.
ECHELON_PER_BINARY inline constexpr int library_version = ECHELON_VERSION;

}  // namespace echelon
