#include "jit/options/words.hpp"

#include <echelon/error.hpp>
#include <optional>

#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

constexpr std::size_t longest = std::size_t{1} << 20;

bool consume_space(std::string_view& text) {
  for (const char* space : {" ", "\t", "\r", "\n", "\f", "\v", "\xC2\xA0", "\xEF\xBB\xBF"}) {
    if (consume(text, space)) return true;
  }
  return false;
}

bool consume_continuation(std::string_view& text) {
  return consume(text, "\\\n") || consume(text, "\\\r\n");
}

char take(std::string_view& text) {
  const char first = text.front();
  text.remove_prefix(1);
  return first;
}

/// Reads up to and including the quote that closes `quote`.
std::string read_quoted(std::string_view& text, char quote) {
  std::string word;
  while (!text.empty() && text.front() != quote) {
    if (quote == '"' && consume_continuation(text)) continue;
    if (quote == '"' && (text.starts_with("\\\"") || text.starts_with("\\\\"))) take(text);
    word += take(text);
  }
  if (text.empty())
    throw error(
        concat("the flags end inside the quote that starts at ", quote, word.substr(0, 40)));
  take(text);
  return word;
}

}  // namespace

std::vector<std::string> split_words(std::string_view text) {
  if (text.size() > longest) {
    throw error(concat("the flags are ", text.size(), " bytes long, but the limit is ", longest));
  }
  if (text.find('\0') != std::string_view::npos) {
    throw error(
        "the flags hold a NUL byte. If they come from a file, save it as UTF-8, not UTF-16");
  }
  std::vector<std::string> words;
  bool in_word = false;
  while (!text.empty()) {
    if (consume_continuation(text)) continue;
    if (consume_space(text)) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    const char c = take(text);
    if (c == '"' || c == '\'') {
      words.back() += read_quoted(text, c);
    } else {
      words.back() += c == '\\' && !text.empty() ? take(text) : c;
    }
  }
  return words;
}

}  // namespace echelon::ECHELON_DETAIL
