#include "jit/source/toolkit_reach.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "jit/source/directives.hpp"
#include "jit/support/digest.hpp"
#include "jit/support/files.hpp"

namespace echelon::ECHELON_DETAIL {

toolkit_reach scan_toolkit(const std::vector<std::string>& entries,
                           const std::vector<std::string>& directories) {
  using form = header_reference::form;
  digest_builder contents;
  std::set<std::string> searched;
  std::set<std::string> beside;
  std::set<ino_t> seen;
  std::deque<std::string> unread;
  const auto exists = [&](const std::string& path) {
    const ino_t inode = file_stamp::of(path).inode;
    if (inode != 0 && seen.insert(inode).second) unread.push_back(path);
    return inode != 0;
  };

  std::ranges::for_each(entries, exists);
  for (; !unread.empty(); unread.pop_front()) {
    const std::string text = read_file(unread.front()).value_or("");
    const std::string folder = unread.front().substr(0, unread.front().rfind('/') + 1);
    contents.add(text);
    for (const auto& [how, name, begin, end, skips, is_test] : find_references(text)) {
      if (how != form::quoted && how != form::angled) continue;
      if (how == form::quoted && exists(folder + name)) {
        beside.insert(name);
      } else if (searched.insert(name).second) {
        for (const std::string& directory : directories) {
          if (exists(std::string(directory).append("/").append(name))) break;
        }
      }
    }
  }
  return {contents.finish(), {searched.begin(), searched.end()}, {beside.begin(), beside.end()}};
}

}  // namespace echelon::ECHELON_DETAIL
