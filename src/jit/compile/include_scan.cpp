#include "jit/compile/include_scan.hpp"

#include <algorithm>
#include <set>

#include "jit/compile/source_text.hpp"
#include "jit/support/files.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

struct included_names {
  std::vector<std::string> spelt;
  bool some_by_macro = false;
};

void skip_blanks_and_comments(std::string_view& text) {
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\v\f"), text.size()));
    if (!consume(text, "/*")) return;
    text.remove_prefix(std::min(text.find("*/"), text.size()));
    consume(text, "*/");
  }
}

/// Takes a directive's name and all before it off `line`, if that directive includes a file.
bool consume_directive(std::string_view& line) {
  consume(line, byte_order_mark);
  skip_blanks_and_comments(line);
  if (!consume(line, "#") && !consume(line, "%:")) return false;
  skip_blanks_and_comments(line);
  if (!consume(line, "include_next") && !consume(line, "include")) return false;
  skip_blanks_and_comments(line);
  return true;
}

included_names names_in(std::string text) {
  text = replace_all(replace_all(std::move(text), "\r\n", "\n"), "\r", "\n");
  text = replace_all(std::move(text), "\\\n", "");
  included_names names;
  for (const std::string_view line : split(text, "\n")) {
    // All the text from there on, since a comment can span lines.
    auto rest = std::string_view(text).substr(static_cast<size_t>(line.data() - text.data()));
    if (!consume_directive(rest)) continue;
    if (rest.starts_with('<') || rest.starts_with('"')) {
      names.spelt.emplace_back(rest.substr(1, rest.find(rest[0] == '<' ? '>' : '"', 1) - 1));
    } else {
      names.some_by_macro = true;
    }
  }
  return names;
}

}  // namespace

std::optional<std::vector<std::string>> scan_includes(const nvrtc_job& job,
                                                      const std::vector<std::string>& toolkit) {
  std::vector<std::pair<fs::path, std::string>> unread{{job.name, job.source}};
  unread.insert(unread.end(), job.headers.begin(), job.headers.end());
  for (std::string_view flag : job.flags) {
    if (consume(flag, "--pre-include=")) unread.emplace_back("", concat("#include \"", flag, '"'));
  }

  std::set<std::string> files;
  std::set<fs::path> visited;
  const auto visit = [&](const fs::path& file) {
    std::error_code unreadable;
    if (!fs::is_regular_file(file, unreadable) || !files.insert(file).second) return;
    // A header that includes "../own/name" has ever longer spellings.
    const fs::path folder = fs::canonical(fs::absolute(file).parent_path());
    if (visited.insert(folder / file.filename()).second)
      unread.emplace_back(file, read_file(file).value_or(""));
  };

  while (!unread.empty()) {
    const fs::path includer = unread.back().first;
    const included_names names = names_in(std::move(unread.back().second));
    unread.pop_back();
    const auto holds_it = [&](const std::string& directory) {
      return includer.native().starts_with(directory + '/');
    };
    if (names.some_by_macro && std::ranges::none_of(toolkit, holds_it)) return {};
    for (const std::string& name : names.spelt) {
      visit(includer.parent_path() / name);
      for (const fs::path directory : job.user_directories) visit(directory / name);
      for (const fs::path directory : toolkit) visit(directory / name);
    }
  }
  return std::vector(files.begin(), files.end());
}

}  // namespace echelon::ECHELON_DETAIL
