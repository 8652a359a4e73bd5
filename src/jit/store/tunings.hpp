#pragma once

// What is remembered of tunings. docs/reference/cache.md has the formats.

#include <echelon/jit/problem_size.hpp>

#include "jit/store/disk_store.hpp"

namespace echelon::ECHELON_DETAIL {

/// The timed runs of one candidate.
struct run_times {
  std::vector<double> milliseconds{};
  /// The stream could not be held, so they include the host's.
  bool waits = false;
};

/// How one candidate last did.
struct standing {
  std::uint64_t candidate;
  /// Nothing if it failed.
  std::optional<double> milliseconds;
  /// A digest of its launches and their sources. Empty if it failed.
  std::string work{};

  bool operator==(const standing&) const = default;
};

/// The records of one name on one model of GPU.
class tuning_store {
 public:
  tuning_store(const jit::cache_options& cache, std::string_view device_name, int multiprocessors,
               std::string_view name);

  /// `work` is a digest of all else that the times depend on. Empty if there are none.
  [[nodiscard]] run_times times(const jit::problem_size& problem, const std::string& work) const;
  void keep_times(const jit::problem_size& problem, const std::string& work,
                  const run_times& times) const;

  /// The fastest first, and failures last. They only say what to try or to launch: a tuning takes
  /// its times from `times`. Each shipped cache adds its own, unless they are of other code.
  [[nodiscard]] std::vector<standing> standings(const jit::problem_size& problem) const;
  /// Others stay, unless one of these shows that they may no longer hold.
  void add_standings(const jit::problem_size& problem, const std::vector<standing>& fresh) const;

  /// 1 for the first search of a problem, and one more for each that follows in any process.
  [[nodiscard]] std::uint64_t count_search(const jit::problem_size& problem) const;

  /// Those with numbers that have had a winner, here or in any shipped cache, in order.
  [[nodiscard]] std::vector<jit::problem_size> problems() const;

  const disk_store disk;

 private:
  [[nodiscard]] std::string key_of(std::string_view kind, const jit::problem_size& problem = {},
                                   std::string_view more = "") const;

  std::string subject_;
};

}  // namespace echelon::ECHELON_DETAIL
