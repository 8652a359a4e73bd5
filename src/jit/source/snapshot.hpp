#pragma once

// All that a compile can read, taken before it runs. The cache's key is made from a snapshot and
// NVRTC is given the same one, so the two cannot disagree.

#include <deque>
#include <functional>
#include <memory>

#include "jit/source/directives.hpp"
#include "jit/source/toolkit_reach.hpp"
#include "jit/support/artifact.hpp"
#include "jit/support/digest.hpp"
#include "jit/support/files.hpp"

namespace echelon::ECHELON_DETAIL {

inline constexpr std::size_t deepest_include = 2000;
inline constexpr std::size_t largest_snapshot = std::size_t{256} << 20;

/// A program's clean texts, which must outlive the snapshot, and where its headers are looked for.
struct snapshot_request {
  std::string name;
  std::string_view source;
  const text_map& headers;
  std::vector<std::string> pre_includes{};
  /// Each is `NAME` or `NAME=value`.
  std::vector<std::string> macros{};
  /// Absolute, as are the toolkit's.
  std::vector<std::string> directories{};
  std::vector<std::string> toolkit_directories{};
  /// Whether a quoted name is looked for beside the file that includes it.
  bool searches_beside = true;
  /// `scan_toolkit` for some files, or a memory of it. It also gets a digest of the names that were
  /// not found among the user's headers, which is the same with any toolkit or none. It may give
  /// null if there are no files.
  std::function<std::shared_ptr<const toolkit_reach>(const std::vector<std::string>& files,
                                                     const std::string& names)>
      reach{};
  /// Where a text whose name is relative is taken to be. Empty for nowhere.
  fs::path working{};
};

struct source_file {
  enum class origin : unsigned char { given, embedded, disk, toolkit };
  static constexpr std::size_t none = SIZE_MAX;

  origin from;
  /// What messages call it. It is an absolute path for a file on disk or of the toolkit.
  std::string name;
  /// The index of the first file that is this one on disk, under any path.
  std::size_t same_as = 0;
  /// The toolkit's have none.
  std::string_view text{};
  bytes_hash hash{};
  std::vector<header_reference> references{};
  /// For each reference, the index of the file that it leads to, or `none`.
  std::vector<std::size_t> targets{};
  std::string storage{};
  file_stamp stamp{};
};

struct snapshot {
  /// The source comes first, then a file with no text that includes each of `pre_includes`.
  std::deque<source_file> files;
  /// Names that no directive here spells out, since a macro or the toolkit does, with their files.
  std::map<std::string, std::size_t> aliases;
  /// Paths that NVRTC may look at, and that must stay absent.
  std::vector<std::string> absent;
  /// Covers every text but the toolkit's and what includes what, but not the folders that they are
  /// in.
  std::string key;
  /// Covers the toolkit's. Empty if none is reached.
  std::string toolkit_key;
  /// Standard headers that NVRTC must not be given by name, since the user has one of that name.
  std::vector<std::string> replaced;
  /// Unless this is empty, NVRTC may need more than `files`.
  std::string why_incomplete;
  /// Whether any text but echelon's own asks for one of the toolkit's headers.
  bool user_includes_toolkit = false;
  /// Release 0.1 misread one of these headers, or did not watch it.
  bool misled_release_1 = false;

  /// NVRTC reads no file again, but asks the disk which names are one file. Whether it may have got
  /// other answers than the snapshot did.
  [[nodiscard]] bool was_disturbed() const;
};

/// Throws if the includes go past `deepest_include` or `largest_snapshot`.
snapshot take_snapshot(const snapshot_request& request);

}  // namespace echelon::ECHELON_DETAIL
