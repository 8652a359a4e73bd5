#pragma once

// What is remembered of a tuning. docs/cache.md has the formats.

#include <echelon/jit/tune.hpp>

#include "jit/store/disk_store.hpp"

namespace echelon::ECHELON_DETAIL {

/// All that the timed runs of a tuning found. It has an entry for each candidate.
struct tuning_times {
  std::vector<double> milliseconds;
  std::vector<jit::timing> timings;
  bool tied = false;
  std::string note{};
};

/// All that tells one tuning from another.
struct tuning_identity {
  const tune_request& request;
  std::string device_name;
  int multiprocessors;
  /// Digests of each candidate's code and blocks, of the number of its launches, and of their grids
  /// and any arguments that count.
  std::string kernels;
  std::string counts;
  std::string launches;
  bool uses_other_streams;

  /// Of all but `kernels` and `launches`.
  [[nodiscard]] std::string key() const;
};

std::optional<tuning_times> find_ranking(const disk_store& disk, const tuning_identity& tuning);
void keep_ranking(const disk_store& disk, const tuning_identity& tuning, const tuning_times& times);

/// Nothing unless these are a record of that `kind`, for the same kernels.
std::optional<tuning_times> read_ranking(const record& fields, std::string_view kind,
                                         const tuning_identity& tuning);

}  // namespace echelon::ECHELON_DETAIL
