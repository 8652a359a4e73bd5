#include "jit/compile/marked_headers.hpp"

#include <echelon/error.hpp>

#include "jit/compile/source_text.hpp"
#include "jit/support/files.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

bool marked_headers::replace(std::string_view log, header_texts& headers) {
  const size_t before = headers.size();
  for (const std::string_view line : split(log, "\n")) {
    const size_t end = line.find("(1): error: unrecognized token");
    if (end == std::string_view::npos) continue;
    const std::string path = fs::absolute(line.substr(0, end));
    const std::string text = read_file(path).value_or("");
    if (!text.starts_with(byte_order_mark)) continue;
    headers.emplace(path, clean_source(text, path));
    for (size_t slash = 0; slash != std::string::npos; slash = path.find('/', slash + 1)) {
      const std::string ending = path.substr(slash + 1);
      if (headers.emplace(ending, concat("#include \"", path, "\"\n")).second) {
        endings_.emplace(ending, path);
      }
    }
  }
  return headers.size() > before;
}

void marked_headers::require_distinct(const std::set<std::string>& directories) const {
  for (const auto& [ending, path] : endings_) {
    for (const fs::path directory : directories) {
      if (!fs::exists(directory / ending) || fs::equivalent(directory / ending, path)) continue;
      throw error(concat(path, " starts with a byte-order mark, so NVRTC cannot tell it from ",
                         (directory / ending).string(), ". Save it without the mark"));
    }
  }
}

}  // namespace echelon::ECHELON_DETAIL
