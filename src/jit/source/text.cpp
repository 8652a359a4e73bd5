#include "jit/source/text.hpp"

#include <algorithm>
#include <echelon/error.hpp>

#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

void clean_text(std::string& text) {
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  if (text.find('\r') != std::string::npos)
    text = replace_all(replace_all(std::move(text), "\r\n", "\n"), "\r", "\n");
}

std::string find_nul(std::string_view text) {
  const std::size_t at = text.find('\0');
  if (at == std::string_view::npos) return "";
  return concat(" has a NUL at byte ", at,
                ", where NVRTC would stop reading. If it is UTF-16, save it as UTF-8");
}

std::string clean_source(std::string_view text, const std::string& subject) {
  if (text.size() > largest_source) {
    throw error(concat(subject, " has ", text.size(), " bytes, but the limit is ", largest_source,
                       " (64 MiB)"));
  }
  if (const std::string nul = find_nul(text); !nul.empty()) throw error(subject + nul);
  std::string clean(text);
  clean_text(clean);
  return clean;
}

code_finder::kind code_finder::at(std::size_t offset) {
  while (end_ <= offset && end_ < text_.size()) step();
  return last_;
}

void code_finder::step() {
  const std::string_view rest = text_.substr(end_);
  const auto through = [&](std::string_view close, std::size_t from) {
    return std::min(rest.find(close, from), rest.size()) + close.size();
  };
  std::size_t size = 1;
  last_ = kind::code;
  if (rest.starts_with("/*")) {
    last_ = kind::comment;
    size = through("*/", 2);
  } else if (rest.starts_with("//")) {
    last_ = kind::comment;
    for (size = through("\n", 2); size < rest.size() && rest[size - 2] == '\\';)
      size = through("\n", size);
  } else if (rest[0] == '"' || rest[0] == '\'') {
    last_ = kind::literal;
    while (size < rest.size() && rest[size] != rest[0] && rest[size] != '\n')
      size += rest[size] == '\\' ? 2U : 1U;
    ++size;
  } else if (is_word_character(rest[0])) {
    const bool is_number = rest[0] >= '0' && rest[0] <= '9';
    while (size < rest.size() &&
           (is_word_character(rest[size]) || (is_number && rest[size] == '\'')))
      ++size;
    const std::string_view word = rest.substr(0, size);
    const std::string_view after = rest.substr(size, 18);
    const bool is_raw =
        word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
    if (is_raw && after.starts_with('"') && after.find('(') != std::string_view::npos) {
      last_ = kind::raw_string;
      size = through(concat(')', after.substr(1, after.find('(') - 1), '"'), size);
    }
  }
  end_ += size;
}

bool code_has(std::string_view text, std::string_view part, std::string_view unless_after) {
  code_finder finder(text);
  for (std::size_t at = text.find(part); at != std::string_view::npos;
       at = text.find(part, at + 1)) {
    const bool is_exempt = !unless_after.empty() && text.substr(0, at).ends_with(unless_after);
    if (!is_exempt && finder.at(at) == code_finder::kind::code) return true;
  }
  return false;
}

bool is_among(std::string_view word, std::string_view words) {
  for (std::size_t at = 0, end = 0; at < words.size(); at = end + 1) {
    end = std::min(words.find(' ', at), words.size());
    if (words.substr(at, end - at) == word) return true;
  }
  return false;
}

}  // namespace echelon::ECHELON_DETAIL
