// In the README and docs/, `<!-- FILE -->` or `<!-- FILE: REGION -->` names a code block's source.
// With ECHELON_UPDATE_DOCS set, this rewrites the pages instead of comparing them.
#include <catch2/catch_test_macros.hpp>
#include <cctype>
#include <cstdlib>
#include <regex>
#include <set>
#include <sstream>

#include "docs/options_page.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace {

using echelon::detail::stage;
using echelon::detail::trim;

std::vector<fs::path> pages() {
  std::vector<fs::path> all = files_in(SOURCE_DIR "/docs", ".md");
  all.emplace_back(SOURCE_DIR "/README.md");
  return all;
}

/// The lines between each `[name]` comment and the next `[end]`, without the comment's indent.
std::string region(const std::string& file, const std::string& name) {
  std::istringstream lines(text_of(fs::path(SOURCE_DIR) / file));
  std::string text;
  std::size_t indent = std::string::npos;
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with(" [" + name + ']')) {
      indent = line.find_first_not_of(' ');
      if (!text.empty()) text += '\n';
    } else if (line.ends_with(" [end]")) {
      indent = std::string::npos;
      while (text.ends_with("\n\n")) text.pop_back();
    } else if (indent != std::string::npos) {
      text += line.substr(std::min({indent, line.find_first_not_of(' '), line.size()})) + '\n';
    }
  }
  INFO(file << ": " << name);
  REQUIRE_FALSE(text.empty());
  return text;
}

std::string refreshed(const std::string& page) {
  const std::regex sample("<!-- (\\S+\\.\\w+)(?:: (\\S+))? -->");
  const std::regex options("<!-- (program|linker)_options -->");
  std::istringstream lines(page);
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    INFO("a C++ sample needs a comment that names its source");
    REQUIRE(trim(line) != "```cpp");
    text += line + '\n';
    if (std::smatch found; std::regex_match(line, found, sample)) {
      const std::string code = found[2].matched ? region(found[1], found[2])
                                                : text_of(fs::path(SOURCE_DIR) / found.str(1));
      std::getline(lines, line);
      text += line + '\n' + code + "```\n";
      while (std::getline(lines, line) && line != "```") continue;
    } else if (std::regex_match(line, found, options)) {
      text += options_markdown(found[1] == "program" ? stage::compile : stage::link);
      while (lines.peek() == '|') std::getline(lines, line);
    }
  }
  return text;
}

/// The page's headings, as GitHub spells them in a link.
std::set<std::string> anchors(const fs::path& page) {
  const std::regex dropped("^#+ |[^\\w -]");
  std::istringstream lines(text_of(page));
  std::set<std::string> all;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('#')) continue;
    std::string anchor = std::regex_replace(line, dropped, "");
    for (char& c : anchor) c = c == ' ' ? '-' : static_cast<char>(std::tolower(c));
    all.insert(anchor);
  }
  return all;
}

}  // namespace

TEST_CASE("the docs show the code and the options as they are") {
  for (const fs::path& page : pages()) {
    INFO(page << " is out of date. Run ./dev docs");
    const std::string current = refreshed(text_of(page));
    if (std::getenv("ECHELON_UPDATE_DOCS") != nullptr) save(page, current);
    CHECK(text_of(page) == current);
  }
}

TEST_CASE("each link in the docs leads to a file, and to a heading if it names one") {
  const std::regex link("\\[[\\w`][^\\]]*\\]\\(([^):# ]*)(?:#([^)]*))?\\)");
  for (const fs::path& page : pages()) {
    const std::string text = text_of(page);
    for (std::sregex_iterator at(text.begin(), text.end(), link), end; at != end; ++at) {
      INFO(page << ": " << at->str());
      const fs::path target = at->length(1) == 0 ? page : page.parent_path() / at->str(1);
      CHECK(fs::exists(target));
      if (at->length(2) > 0) CHECK(anchors(target).contains(at->str(2)));
    }
  }
}
