#pragma once

// What releases stored under keys that are made another way today. docs/cache.md describes them.
// They are only read, and a hit is stored again under today's key.

#include "jit/source/cpp_compile.hpp"
#include "jit/store/ranking.hpp"

namespace echelon::ECHELON_DETAIL {

/// How release 0.1 knew a tool, by its name and its file.
std::string released_identity(const std::string& name, const fs::path& file);

/// Nothing unless release 0.1 stored that entry, and the files that it lists are as they were.
std::optional<artifact> find_released_code(const disk_store& disk, const std::string& key);

/// What it stored for the same compile, if that still holds.
std::optional<artifact> find_released_code(const disk_store& disk, const cpp_compile& wanted,
                                           const std::string& nvrtc,
                                           const std::vector<std::string>& toolkit_directories);

/// Releases 0.1 and 0.2 did not compare grids, so their ranking goes to the first tuning that asks
/// for it and to no other.
std::optional<tuning_times> adopt_released_ranking(const disk_store& disk,
                                                   const tuning_identity& tuning);

}  // namespace echelon::ECHELON_DETAIL
