#pragma once

// Source text as people save it, and as NVRTC must get it.

#include <echelon/linkage.hpp>
#include <string>
#include <string_view>

namespace echelon::ECHELON_DETAIL {

inline constexpr std::size_t largest_source = std::size_t{64} << 20;
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Takes off a byte-order mark, and makes every line end \n.
void clean_text(std::string& text);

/// Why NVRTC would misread `text`, as the end of a sentence about it. Else empty.
std::string find_nul(std::string_view text);

/// A clean copy. Throws, naming `subject`, for a text that holds a NUL or is too long.
std::string clean_source(std::string_view text, const std::string& subject);

/// Tells whether places in a text are code, and not in a comment or a literal.
class code_finder {
 public:
  enum class kind : unsigned char { code, comment, literal, raw_string };

  explicit code_finder(std::string_view text) : text_(text) {}

  /// `offset` must not fall from one call to the next.
  kind at(std::size_t offset);

 private:
  void step();

  std::string_view text_;
  std::size_t end_ = 0;
  kind last_ = kind::code;
};

/// Whether `part` stands in the code of `text`, other than straight after `unless_after`.
bool code_has(std::string_view text, std::string_view part, std::string_view unless_after = {});

/// Whether `word` is one of `words`, which spaces separate.
bool is_among(std::string_view word, std::string_view words);

inline bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '$' || (c & 0x80) != 0;
}

}  // namespace echelon::ECHELON_DETAIL
