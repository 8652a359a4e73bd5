#include "jit/source/search_path.hpp"

#include <dirent.h>

#include <algorithm>
#include <memory>
#include <numeric>

#include "jit/support/files.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// The first part of a name. Some file systems ignore case.
std::string listing_key(std::string_view name) {
  std::string key(name.substr(0, name.find('/')));
  for (char& c : key) c = static_cast<char>(c | 0x20);
  return key;
}

}  // namespace

search_path::search_path(const std::vector<std::string>& user,
                         const std::vector<std::string>& toolkit) {
  std::vector<file_stamp> own;
  for (const std::string& path : toolkit) {
    if (!user.empty()) own.push_back(file_stamp::of(path));
  }
  for (const std::string& path : user) {
    directories.push_back({path.ends_with('/') ? path : path + '/',
                           std::ranges::count(own, file_stamp::of(path)) > 0});
  }
  for (const std::string& path : toolkit) directories.push_back({path + '/', true});
  unlisted_.resize(directories.size());
  std::iota(unlisted_.begin(), unlisted_.end(), 0);
}

std::vector<std::size_t> search_path::candidates(std::string_view name) const {
  std::vector<std::size_t> found = unlisted_;
  if (listed_.empty()) return found;
  const auto [first, last] = listed_.equal_range(listing_key(name));
  for (auto entry = first; entry != last; ++entry) found.push_back(entry->second);
  std::ranges::sort(found);
  return found;
}

void search_path::note_miss() {
  if (++misses_ != 32) return;
  std::erase_if(unlisted_, [&](std::size_t index) {
    if (directories[index].is_toolkit) return false;
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(directories[index].path.c_str()),
                                                     closedir);
    if (!stream) return errno == ENOENT;
    for (const char* name : {".", ".."}) listed_.emplace(name, index);
    errno = 0;
    while (const dirent* entry = readdir(stream.get()))
      listed_.emplace(listing_key(entry->d_name), index);
    return errno == 0;
  });
}

}  // namespace echelon::ECHELON_DETAIL
