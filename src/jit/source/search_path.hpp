#pragma once

#include <echelon/linkage.hpp>
#include <string>
#include <unordered_map>
#include <vector>

namespace echelon::ECHELON_DETAIL {

/// The directories in which a header is looked for: the user's, then the toolkit's.
class search_path {
 public:
  struct directory {
    /// Ends in a slash.
    std::string path;
    bool is_toolkit;
  };

  /// One of `user` that is one of `toolkit` counts as the toolkit's, in its own place.
  search_path(const std::vector<std::string>& user, const std::vector<std::string>& toolkit);

  /// The directories that may hold `name`, in order.
  [[nodiscard]] std::vector<std::size_t> candidates(std::string_view name) const;

  /// After some looks in vain, the user's directories are listed, so that many names in many
  /// directories take linear time.
  void note_miss();

  std::vector<directory> directories;

 private:
  std::vector<std::size_t> unlisted_;
  std::unordered_multimap<std::string, std::size_t> listed_;
  int misses_ = 0;
};

}  // namespace echelon::ECHELON_DETAIL
