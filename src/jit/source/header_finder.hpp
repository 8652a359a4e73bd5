#pragma once

#include <memory_resource>

#include "jit/source/search_path.hpp"
#include "jit/source/snapshot.hpp"

namespace echelon::ECHELON_DETAIL {

/// Finds headers as NVRTC would, and adds each to a snapshot's `files` when it is first found. The
/// functions return an index there, or `source_file::none`.
class header_finder {
 public:
  /// Adds the files that the request gives.
  header_finder(const snapshot_request& request, snapshot& taken);

  /// In memory, beside the includer, along the path, then among the standard headers.
  std::size_t find(const header_reference& wanted, std::size_t includer);

  /// The user's file that one of the toolkit's headers would find for `name`.
  std::size_t find_for_toolkit(const std::string& name);

  [[nodiscard]] bool is_in_memory(const std::string& name) const {
    return in_memory_.contains(name);
  }

  /// The absolute folder of a file, with its slash.
  [[nodiscard]] std::string beside(std::size_t index) const;

 private:
  using origin = source_file::origin;
  static constexpr std::size_t none = source_file::none;

  /// How a file was reached.
  struct trail {
    std::size_t depth;
    /// Where its `include_next` starts to look.
    std::size_t next_directory;
  };

  std::size_t add(origin from, std::string name, std::string_view text);
  std::size_t find_in_memory(const std::string& name);
  std::size_t find_on_path(const std::string& name, std::size_t first, bool in_toolkit);
  std::size_t enter(const std::string& path, bool is_toolkit, std::size_t next_directory);
  /// What `opened_` has for a path, and whether that is new, and so still `none`.
  std::pair<std::size_t&, bool> note_opened(std::string_view path);
  /// Each path is opened once, so that all of its includers get the same bytes.
  std::size_t open_file(const std::string& path, bool is_toolkit);
  /// What cannot be read is an error only if the compiler comes to include it.
  std::string read_header(const descriptor& file, const struct stat& facts,
                          const std::string& path);

  const snapshot_request& request_;
  snapshot& taken_;
  search_path path_;
  std::vector<trail> trails_;
  std::unordered_map<std::string, std::size_t> in_memory_;
  /// Spares each header of a cache hit several allocations.
  std::pmr::monotonic_buffer_resource nodes_;
  std::pmr::unordered_map<std::string_view, std::size_t> opened_{&nodes_};
  std::pmr::unordered_multimap<ino_t, std::size_t> by_inode_{&nodes_};
  std::size_t depth_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace echelon::ECHELON_DETAIL
