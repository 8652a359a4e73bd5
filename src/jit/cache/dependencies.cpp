#include "jit/cache/dependencies.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <set>

#include "jit/support/digest.hpp"
#include "jit/support/files.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

using std::chrono::system_clock;

struct file_facts {
  std::string stamp;
  system_clock::time_point changed;
  bool is_directory;
};

std::optional<file_facts> facts_of(const std::string& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) return {};
  // No program can set the change time, as `cp -p` sets the modification time.
  const auto changed =
      std::chrono::seconds(facts.st_ctim.tv_sec) + std::chrono::nanoseconds(facts.st_ctim.tv_nsec);
  using std::to_string;
  return {{to_string(facts.st_size) + ' ' + to_string(facts.st_ino) + ' ' +
               to_string(facts.st_mtime) + ' ' + to_string(changed.count()),
           system_clock::time_point(std::chrono::duration_cast<system_clock::duration>(changed)),
           S_ISDIR(facts.st_mode)}};
}

/// Adds the names that `__has_include` asks about, which are no less a part of the result.
void add_tested_names(std::string_view text, std::set<std::string>& names) {
  constexpr std::string_view test = "__has_include";
  for (std::size_t at = text.find(test); at != std::string_view::npos;
       at = text.find(test, at + 1)) {
    const std::size_t open = text.find_first_of("<\"\n", at);
    const std::size_t close = text.find_first_of(">\"\n", open + 1);
    if (open != std::string_view::npos && close != std::string_view::npos && text[open] != '\n') {
      names.emplace(text.substr(open + 1, close - open - 1));
    }
  }
}

class collector {
 public:
  explicit collector(system_clock::time_point started) : started_(started) {}

  /// Returns the file's text.
  std::string add_file(const std::string& path) {
    std::optional<std::string> text = read_file(path);
    const std::optional<file_facts> facts = facts_of(path);
    if (!text || !facts || (facts->changed >= started_ && facts->changed <= system_clock::now())) {
      settled_ = false;
      return {};
    }
    // Within the coarsest clock that a file system has, a second edit could keep the stamp.
    const bool old = facts->changed + std::chrono::seconds(2) < started_;
    found_[path] = {path, digest(*text), old ? facts->stamp : ""};
    return std::move(*text);
  }

  /// Records what is at `directory`/`name`: the file, or the first part of the path that is absent.
  void add_candidate(const fs::path& directory, const fs::path& name) {
    if (found_.contains(directory / name)) return;
    fs::path path = directory;
    for (const fs::path& part : name) {
      path /= part;
      if (directories_.contains(path)) continue;
      if (found_.contains(path)) return;
      const std::optional<file_facts> facts = facts_of(path);
      if (!facts) {
        found_[path] = {path, "", ""};
      } else if (facts->is_directory) {
        directories_.insert(path);
        continue;
      } else if (path == directory / name) {
        add_file(path);
      }
      return;
    }
  }

  std::optional<dependencies> finish() {
    dependencies all;
    for (auto& entry : found_) all.push_back(std::move(entry.second));
    return settled_ ? std::optional(all) : std::nullopt;
  }

 private:
  system_clock::time_point started_;
  std::map<std::string, dependency> found_;
  std::set<std::string> directories_;
  bool settled_ = true;
};

std::optional<std::string> name_within(const std::string& directory, std::string_view file) {
  if (directory.empty())
    return file.starts_with('/') ? std::nullopt : std::optional<std::string>(file);
  if (!consume(file, directory) || !(directory.ends_with('/') || consume(file, "/"))) return {};
  return std::string(file.substr(std::min(file.find_first_not_of('/'), file.size())));
}

}  // namespace

// The trace gives each file but not how it was spelt, so every spelling that leads to it is tried
// in every directory that could have come first.
std::optional<dependencies> find_dependencies(const header_search& search) {
  collector found(search.started);
  std::set<std::string> names;
  std::set<std::string> directories(search.user_directories.begin(), search.user_directories.end());
  for (const std::string_view text : search.texts) add_tested_names(text, names);
  for (const std::string& file : search.files_read) {
    const std::string text = found.add_file(file);
    if (std::ranges::none_of(search.toolkit_directories, [&](const std::string& toolkit) {
          return name_within(toolkit, file).has_value();
        })) {
      directories.insert(fs::path(file).parent_path());
      add_tested_names(text, names);
    }
  }
  directories.insert(search.toolkit_directories.begin(), search.toolkit_directories.end());
  for (const std::string& file : search.files_read) {
    for (const std::string& directory : directories) {
      if (const auto name = name_within(directory, file)) names.insert(*name);
    }
  }
  for (const std::string& directory : directories) {
    for (const std::string& name : names) found.add_candidate(directory, name);
  }
  return found.finish();
}

bool still_hold(const dependencies& recorded) {
  return std::ranges::all_of(recorded, [](const dependency& file) {
    const std::optional<file_facts> now = facts_of(file.path);
    if (!now || file.digest.empty()) return !now && file.digest.empty();
    if (now->stamp == file.stamp) return true;
    const std::optional<std::string> text = read_file(file.path);
    return text && digest(*text) == file.digest;
  });
}

}  // namespace echelon::ECHELON_DETAIL
