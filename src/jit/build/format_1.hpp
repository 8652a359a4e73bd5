#pragma once

// The entries that release 0.1 stored, whose keys were made another way. docs/cache.md describes
// them. They are only read, and a hit is stored again under today's key.

#include "jit/build/cached_compile.hpp"
#include "jit/source/snapshot.hpp"
#include "jit/toolkit/library.hpp"

namespace echelon::ECHELON_DETAIL {

std::string format_1_identity(const tool& used);

/// Nothing unless the cache has that entry, and the files that it lists are as they were.
std::optional<artifact> load_format_1(const std::string& key);

/// What that release stored for the same compile, if it still holds.
std::optional<artifact> recall_format_1(const settled_compile& wanted, const snapshot& taken);

}  // namespace echelon::ECHELON_DETAIL
