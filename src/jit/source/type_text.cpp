// Whether a text has the form of one type. The compiler then checks that it names one.

#include <algorithm>
#include <echelon/error.hpp>
#include <echelon/jit/template_argument.hpp>
#include <iomanip>

#include "jit/source/text.hpp"
#include "support/text.hpp"

namespace echelon {
namespace ECHELON_DETAIL {
namespace {

constexpr std::size_t longest_type = 4096;

std::string_view next_token(std::string_view& text) {
  text = trim(text);
  const auto word =
      static_cast<std::size_t>(std::ranges::find_if_not(text, is_word_character) - text.begin());
  const std::string_view token =
      text.substr(0, text.starts_with("::") ? 2 : std::max<std::size_t>(word, 1));
  text.remove_prefix(token.size());
  return token;
}

/// Follows the words outside all brackets, of which only one may be a name.
class outer_words {
 public:
  bool accepts(std::string_view word, bool is_member) {
    if (!is_identifier(word) || is_among(word, "true false nullptr sizeof alignof")) return false;
    if (is_among(word, "const volatile __restrict__ typename struct class enum union")) return true;
    const bool is_keyword = is_among(word, "signed unsigned short long int char double __int128");
    const bool fits = is_keyword ? !has_name_ : (is_member || !has_name_) && !has_keyword_;
    (is_keyword ? has_keyword_ : has_name_) = true;
    return fits;
  }

  [[nodiscard]] bool names_something() const { return has_name_ || has_keyword_; }

 private:
  bool has_name_ = false;
  bool has_keyword_ = false;
};

/// Empty if there is none.
std::string find_type_fault(std::string_view text) {
  constexpr std::string_view opening = "<([";
  constexpr std::string_view closing = ">)]";
  std::string awaited;
  outer_words words;
  std::string_view before;
  for (std::string_view token; !(token = next_token(text)).empty(); before = token) {
    bool fits = true;
    if (is_word_character(token[0])) {
      fits = token != "_Pragma" && (!awaited.empty() || words.accepts(token, before == "::"));
    } else if (const std::size_t kind = opening.find(token[0]); kind != std::string_view::npos) {
      fits = words.names_something();
      awaited += closing[kind];
    } else if (closing.find(token[0]) != std::string_view::npos) {
      fits = awaited.ends_with(token[0]);
      if (fits) awaited.pop_back();
    } else if (token == "*" || token == "&") {
      fits = words.names_something();
    } else {
      fits = token == "::" || ((token == "," || token == "-" || token == "+") && !awaited.empty());
    }
    if (!fits) return concat("it cannot have ", std::quoted(token), " there");
  }
  if (!awaited.empty()) return concat("it lacks a ", awaited.back());
  return words.names_something() && before != "::" ? "" : "it lacks a name";
}

}  // namespace
}  // namespace ECHELON_DETAIL

jit::named_type::named_type(std::string_view text) {
  using detail::concat;
  if (text.size() > detail::longest_type)
    throw error(
        concat("type_named got ", text.size(), " bytes, but the limit is ", detail::longest_type));
  detail::consume(text, detail::byte_order_mark);
  if (text.find('\0') != std::string_view::npos)
    throw error("the text for type_named holds a NUL byte");
  name_ = detail::join(detail::split(text, " \t\r\n\f\v"), " ");
  if (const std::string fault = detail::find_type_fault(name_); !fault.empty())
    throw error(concat("type_named takes one type, and ", std::quoted(name_), " is none: ", fault));
}

}  // namespace echelon
