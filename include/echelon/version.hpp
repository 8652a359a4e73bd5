#pragma once

// The one place that states the version. CMake and ./dev read these three lines.

#include <echelon/linkage.hpp>

/// The x of the version x.y.z.
#define ECHELON_VERSION_MAJOR 0
/// The y of the version x.y.z.
#define ECHELON_VERSION_MINOR 3
/// The z of the version x.y.z.
#define ECHELON_VERSION_PATCH 0

/// The version as one number, to compare in `#if`. It is 10000 x + 100 y + z.
#define ECHELON_VERSION \
  (ECHELON_VERSION_MAJOR * 10000 + ECHELON_VERSION_MINOR * 100 + ECHELON_VERSION_PATCH)

namespace echelon {

/// `ECHELON_VERSION`, for a file that imports echelon and so has none of its macros.
ECHELON_PER_BINARY inline constexpr int library_version = ECHELON_VERSION;

}  // namespace echelon
