#pragma once

#include <chrono>
#include <echelon/linkage.hpp>
#include <optional>
#include <string>
#include <vector>

namespace echelon::ECHELON_DETAIL {

/// A file that a compile read, or a place where one would have been found first.
struct dependency {
  std::string path;
  /// Empty if nothing may be there.
  std::string digest;
  /// While the file's size, inode and times give this, it need not be read again. May be empty.
  std::string stamp;
};

using dependencies = std::vector<dependency>;

/// What is known of a compile's headers once it has ended.
struct header_search {
  std::vector<std::string> files_read;
  std::vector<std::string> user_directories;
  std::vector<std::string> toolkit_directories;
  /// The source and the headers that were given as text.
  std::vector<std::string_view> texts;
  std::chrono::system_clock::time_point started;
};

/// Nothing if a file changed while the compile ran, so that it is unknown what was compiled.
std::optional<dependencies> find_dependencies(const header_search& search);

bool still_hold(const dependencies& recorded);

}  // namespace echelon::ECHELON_DETAIL
