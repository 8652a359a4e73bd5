#include "jit/source/toolkit_reach.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <set>
#include <span>

#include "jit/source/directives.hpp"
#include "jit/source/standard_headers.hpp"
#include "jit/support/digest.hpp"
#include "jit/support/files.hpp"

namespace echelon::ECHELON_DETAIL {

std::string stamps_of(const std::string& files) {
  std::vector<std::int64_t> stamps;
  std::optional<descriptor> folder(-1);
  for (const char* name = files.c_str(); name < files.c_str() + files.size();
       name += std::strlen(name) + 1) {
    struct stat facts{};
    if (*name == '/')
      folder.emplace(open(name, O_PATH | O_CLOEXEC));
    else
      fstatat(folder->get(), name, &facts, 0);
    stamps.push_back(file_stamp::of(facts).changed);
  }
  return digest({reinterpret_cast<const char*>(stamps.data()), std::span(stamps).size_bytes()});
}

toolkit_reach scan_toolkit(const std::vector<std::string>& entries,
                           const std::vector<std::string>& directories) {
  using form = header_reference::form;
  digest_builder contents;
  std::set<std::string> searched;
  std::set<std::string> beside;
  std::set<ino_t> seen;
  std::deque<std::string> unread;
  std::map<std::string, std::string> by_folder;
  const auto exists = [&](const std::string& path) {
    const ino_t inode = file_stamp::of(path).inode;
    if (inode != 0 && seen.insert(inode).second) unread.push_back(path);
    return inode != 0;
  };

  std::set<std::string_view> seen_embedded;
  const auto embed = [&](std::string_view name) {
    if (seen_embedded.insert(name).second) unread.emplace_back(name);
  };

  std::ranges::for_each(entries, exists);
  for (; !unread.empty(); unread.pop_front()) {
    const std::string& path = unread.front();
    const std::string text = path.starts_with(standard_folder)
                                 ? std::string(embedded_headers().at(path))
                                 : read_file(path).value_or("");
    const std::string folder = path.substr(0, path.rfind('/') + 1);
    // libcu++ names most of the host's headers, and includes none of them under NVRTC.
    const bool is_own_library = folder.find("/cuda/std/") != std::string::npos;
    contents.add(text);
    if (!path.starts_with(standard_folder))
      by_folder[folder].append(path, folder.size()).push_back('\0');
    for (const auto& [how, name, begin, end, skips, is_test] : find_references(text)) {
      if (how != form::quoted && how != form::angled) continue;
      if (name.starts_with(standard_folder) && embedded_headers().contains(name)) {
        embed(embedded_headers().find(name)->first);
      } else if (how == form::quoted && exists(folder + name)) {
        beside.insert(name);
      } else if (standard_headers().contains(name)) {
        searched.insert(name);
        if (!is_own_library) embed(standard_headers().at(name));
      } else if (searched.insert(name).second) {
        for (const std::string& directory : directories) {
          if (exists(std::string(directory).append("/").append(name))) break;
        }
      }
    }
  }
  std::string files;
  for (const auto& [folder, names] : by_folder) files.append(folder).append(1, '\0').append(names);
  return {contents.finish(),
          {searched.begin(), searched.end()},
          {beside.begin(), beside.end()},
          files,
          stamps_of(files)};
}

}  // namespace echelon::ECHELON_DETAIL
