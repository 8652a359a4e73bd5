#pragma once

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

/// The place in the cache of one tuning. docs/cache.md has the formats.
class tuning_memory {
 public:
  /// `kernels` is a digest of what each candidate launched, and `counts` of how often.
  tuning_memory(const tune_request& request, std::string kernels, std::string_view counts);

  /// Release 0.1 timed only one stream, so its record is no good if `run` uses others.
  [[nodiscard]] std::optional<tuning_times> recall(bool uses_other_streams) const;
  void store(const tuning_times& times) const;

 private:
  disk_store disk_{jit::get_cache_options()};
  std::size_t count_;
  std::string kernels_;
  std::string key_;
  /// Empty if the release could not tell this tuning from another.
  std::string released_key_;
};

}  // namespace echelon::ECHELON_DETAIL
