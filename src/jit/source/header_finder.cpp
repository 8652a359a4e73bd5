#include "jit/source/header_finder.hpp"

#include <fcntl.h>

#include <algorithm>
#include <echelon/error.hpp>

#include "jit/source/standard_headers.hpp"
#include "jit/source/text.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

/// Does all that needs the bytes now, while the processor's cache has them.
void set_text(source_file& file, std::string_view text) {
  file.text = text;
  if (text.empty()) return;
  file.hash = hash_of_bytes(text);
  file.references = find_references(text);
}

}  // namespace

header_finder::header_finder(const snapshot_request& request, snapshot& taken)
    : request_(request), taken_(taken), path_(request.directories, request.toolkit_directories) {
  add(origin::given, request.name, request.source);
  source_file& preamble = taken.files[add(origin::embedded, "", "")];
  for (const std::string& name : request.pre_includes)
    preamble.references.push_back({header_reference::form::quoted, name});
  // All of them, since the toolkit's headers may include these too.
  for (const auto& [name, text] : request.headers)
    in_memory_[name] = add(origin::given, name, text);
}

std::size_t header_finder::find_for_toolkit(const std::string& name) {
  depth_ = 1;
  return is_in_memory(name) ? none : find_on_path(name, 0, false);
}

std::size_t header_finder::add(origin from, std::string name, std::string_view text) {
  if (depth_ > deepest_include)
    throw error(concat(name, " is included at a depth of ", depth_, ", but the limit is ",
                       deepest_include));
  trails_.push_back({depth_, 0});
  const std::size_t index = taken_.files.size();
  set_text(taken_.files.emplace_back(source_file{from, std::move(name), index}), text);
  return index;
}

std::size_t header_finder::find(const header_reference& wanted, std::size_t includer) {
  const std::string& name = wanted.name;
  depth_ = trails_[includer].depth + 1;
  if (const std::size_t found = find_in_memory(name); found != none) return found;
  if (name.starts_with('/')) return enter(name, false, 0);
  if (wanted.how == header_reference::form::quoted && !wanted.skips && request_.searches_beside) {
    if (const std::size_t found = enter(beside(includer) + name, false, 0); found != none)
      return found;
  }
  // The toolkit's directory can be /usr/include, whose standard headers are the host's.
  const auto standard = standard_headers().find(name);
  const bool is_standard = standard != standard_headers().end();
  const std::size_t found =
      find_on_path(name, wanted.skips ? trails_[includer].next_directory : 0, !is_standard);
  if (found != none || !is_standard || name == only_for_toolkit) return found;
  return find_in_memory(std::string(standard->second));
}

std::size_t header_finder::find_in_memory(const std::string& name) {
  if (const auto known = in_memory_.find(name); known != in_memory_.end()) return known->second;
  if (!name.starts_with("echelon/") || !embedded_headers().contains(name)) return none;
  return in_memory_[name] = add(origin::embedded, name, embedded_headers().at(name));
}

std::size_t header_finder::find_on_path(const std::string& name, std::size_t first,
                                        bool in_toolkit) {
  for (const std::size_t at : path_.candidates(name)) {
    const auto& [directory, is_toolkit] = path_.directories[at];
    if (at < first) continue;
    const std::string path = directory + name;
    if (is_toolkit && !in_toolkit) {
      const bool hides_users = at < request_.directories.size() && file_stamp::of(path).inode != 0;
      if (hides_users) return none;
      continue;
    }
    if (const std::size_t found = enter(path, is_toolkit, at + 1); found != none) return found;
    if (!is_toolkit) path_.note_miss();
  }
  return none;
}

std::string header_finder::beside(std::size_t index) const {
  const std::string& name = taken_.files[index].name;
  if (name.starts_with('/')) return folder_of(name);
  return (request_.working.empty() ? "/dev/null/" : (request_.working / "").native()) +
         folder_of(name);
}

std::size_t header_finder::enter(const std::string& path, bool is_toolkit,
                                 std::size_t next_directory) {
  const std::size_t known = taken_.files.size();
  const std::size_t found = open_file(path, is_toolkit);
  if (found == none || taken_.files[found].from != origin::disk) return found;
  const source_file& file = taken_.files[found];
  if (found >= known) trails_[found].next_directory = next_directory;
  if (trails_[found].next_directory == next_directory ||
      std::ranges::none_of(file.references, &header_reference::skips))
    return found;

  // Reached this way it includes something else, so NVRTC needs it again, under another name.
  std::string name = folder_of(file.name);
  for (std::size_t dots = 0; dots <= next_directory; ++dots) name += "./";
  name += fs::path(file.name).filename();
  const auto [entry, is_new] = note_opened(name);
  if (is_new) {
    source_file& again = taken_.files[entry = add(origin::disk, name, file.text)];
    again.same_as = file.same_as;
    again.stamp = file.stamp;
    trails_.back().next_directory = next_directory;
  }
  return entry;
}

std::pair<std::size_t&, bool> header_finder::note_opened(std::string_view path) {
  auto* const kept = static_cast<char*>(nodes_.allocate(path.size(), 1));
  const auto [entry, is_new] = opened_.try_emplace({kept, path.copy(kept, path.size())}, none);
  return {entry->second, is_new};
}

std::size_t header_finder::open_file(const std::string& path, bool is_toolkit) {
  if (const auto known = in_memory_.find(path); known != in_memory_.end()) return known->second;
  const auto [entry, is_new] = note_opened(path);
  if (!is_new) return entry;
  const descriptor file(is_toolkit ? -1 : open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  const int failure = errno;
  struct stat facts{};
  if (!is_toolkit && file.get() < 0 && failure == ENOENT) return none;
  if ((file.get() < 0 ? stat(path.c_str(), &facts) : fstat(file.get(), &facts)) != 0 ||
      S_ISDIR(facts.st_mode))
    return none;

  // A header that includes "../own/name" has ever longer paths. In another folder, though, the
  // same file includes other files.
  const file_stamp stamp = file_stamp::of(facts);
  const auto [twin, last] = by_inode_.equal_range(stamp.inode);
  std::size_t same_as = taken_.files.size();
  for (auto other = twin; other != last; ++other) {
    const source_file& known = taken_.files[other->second];
    std::error_code unknown;
    if (known.stamp != stamp || stamp.inode == 0) continue;
    if (fs::equivalent(folder_of(known.name), folder_of(path), unknown))
      return entry = other->second;
    same_as = std::min(same_as, other->second);
  }
  const std::size_t index = add(is_toolkit ? origin::toolkit : origin::disk, path, "");
  by_inode_.emplace(stamp.inode, index);
  source_file& added = taken_.files[index];
  added.same_as = same_as;
  added.stamp = stamp;
  errno = failure;
  if (!is_toolkit) set_text(added, added.storage = read_header(file, facts, path));
  return entry = index;
}

std::string header_finder::read_header(const descriptor& file, const struct stat& facts,
                                       const std::string& path) {
  if (!S_ISREG(facts.st_mode)) return "#error this is no regular file\n";
  const auto size = static_cast<std::size_t>(facts.st_size);
  bytes_ += size;
  if (bytes_ > largest_snapshot) {
    throw error(concat("with ", path, ", the headers have ", bytes_, " bytes, but the limit is ",
                       largest_snapshot, " (256 MiB)"));
  }
  std::optional<std::string> text = file.get() < 0 ? std::nullopt : read_open_file(file, size);
  if (!text)
    return concat("#error cannot read this file: ", std::generic_category().message(errno), '\n');
  if (const std::string nul = find_nul(*text); !nul.empty()) return "#error this file" + nul + '\n';
  if (const std::size_t at = text->find('\r'); at != std::string::npos && (*text)[at + 1] != '\n')
    taken_.misled_release_1 = true;
  clean_text(*text);
  return std::move(*text);
}

}  // namespace echelon::ECHELON_DETAIL
