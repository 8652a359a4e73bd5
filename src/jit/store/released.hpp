#pragma once

// What releases stored under keys that are made another way today. docs/reference/cache.md
// describes them. They are only read. Code that is found is stored again under today's key.

#include <echelon/jit/tune.hpp>

#include "jit/source/cpp_compile.hpp"
#include "jit/store/disk_store.hpp"

namespace echelon::ECHELON_DETAIL {

/// How release 0.1 knew a tool, by its name and its file.
std::string released_identity(const std::string& name, const fs::path& file);

/// Nothing unless release 0.1 stored that entry, and the files that it lists are as they were.
std::optional<artifact> find_released_code(const disk_store& disk, const std::string& key);

/// What it stored for the same compile, if that still holds.
std::optional<artifact> find_released_code(const disk_store& disk, const cpp_compile& wanted,
                                           const std::string& nvrtc,
                                           const std::vector<std::string>& toolkit_directories);

/// The result of a whole tuning. It has an entry for each candidate.
struct released_ranking {
  std::vector<double> milliseconds;
  std::vector<jit::timing> timings;
  bool tied = false;
  std::string note{};
};

/// A tuning in which each candidate has had its first run.
struct tuning_identity {
  const tune_request& request;
  std::string device_name;
  int multiprocessors;
  /// Digests of each candidate's code and blocks, of the number of its launches, and of their
  /// grids.
  std::string kernels;
  std::string counts;
  std::string launches;
  bool uses_other_streams;
};

/// Releases 0.1 and 0.2 did not compare grids, so their ranking goes to the first tuning that asks
/// for it and to no other.
std::optional<released_ranking> adopt_released_ranking(const disk_store& disk,
                                                       const tuning_identity& tuning);

}  // namespace echelon::ECHELON_DETAIL
