#pragma once

#include <cstdint>
#include <echelon/linkage.hpp>
#include <filesystem>
#include <vector>

namespace echelon::jit::inline ECHELON_RELEASE {

/// Where and how much to remember of compiles, links and tunings.
struct cache_options {
  /// Empty for `ECHELON_CACHE_DIR`, else `echelon` in the XDG cache directory.
  std::filesystem::path directory{};
  /// If false, nothing is remembered, in memory or on disk.
  bool enabled = true;
  /// The most to keep on disk. What was used least recently goes first.
  std::uint64_t max_bytes = std::uint64_t{1} << 30;
  /// Caches that were shipped with the program. They are searched after `directory`, and never
  /// written.
  ///
  /// An entry is used whatever toolkit headers the machine has, and its line information, `assert`
  /// messages and log name the build machine's files. An unset `arch` on an sm_90 device is
  /// `sm_90`. A damaged entry is passed over and left as it is. A folder or an entry that cannot be
  /// read gets one warning on stderr.
  std::vector<std::filesystem::path> read_only_directories{};
};

/// Replaces the options, and forgets what is cached in memory.
void set_cache_options(const cache_options& options);

/// The options in force. They start from `ECHELON_CACHE_DIR`, `ECHELON_CACHE_DISABLE`,
/// `ECHELON_CACHE_MAX_BYTES` and `ECHELON_CACHE_PATH`.
[[nodiscard]] cache_options get_cache_options();

/// How the compiles and links of this process were served.
struct cache_statistics {
  std::uint64_t builds;       ///< by running a compiler or a linker
  std::uint64_t disk_hits;    ///< from a folder
  std::uint64_t memory_hits;  ///< from what this process had at hand
};

/// The counts so far.
[[nodiscard]] cache_statistics get_cache_statistics();

}  // namespace echelon::jit::inline ECHELON_RELEASE
