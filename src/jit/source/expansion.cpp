#include "jit/source/expansion.hpp"

#include <algorithm>

#include "jit/source/text.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// The word at `at`, or the one character there.
std::string_view token_at(std::string_view text, std::size_t at) {
  const auto end = std::find_if_not(text.begin() + at, text.end(), is_word_character);
  return text.substr(at,
                     std::max<std::size_t>(1, static_cast<std::size_t>(end - text.begin()) - at));
}

/// Marks a string that `#` made, whose words may have been expanded before that.
constexpr char stringified = '\1';

/// The body for the `call` that follows a macro's name. Nothing for more than plain arguments.
std::optional<std::string> substituted(const macro& defined, std::string_view call) {
  if (defined.body.find("##") != std::string::npos) return {};
  if (!defined.parameters) return defined.body + std::string(call);
  call = trim(call);
  if (!consume(call, "(") || call.find_first_of("()") + 1 != call.size()) return {};
  const std::vector<std::string_view> arguments = split(call, ",)");
  const std::vector<std::string>& names = *defined.parameters;
  if (arguments.size() != names.size() || (!names.empty() && names.back().ends_with('.')))
    return {};

  std::string result;
  bool in_string = false;
  for (std::size_t at = 0; at < defined.body.size();) {
    const std::string_view token = token_at(defined.body, at);
    const auto index = static_cast<std::size_t>(std::ranges::find(names, token) - names.begin());
    in_string = in_string != (token == "\"");
    result += in_string || index == names.size() ? token : trim(arguments[index]);
    at += token.size();
  }
  if (result.starts_with('#')) return concat(stringified, trim(result.substr(1)), stringified);
  return result;
}

class expander {
 public:
  explicit expander(const macro_table& macros) : macros_(macros) {}

  bool expand(std::string_view text) {
    if (text.empty() || text.size() > 4096) return text.empty();
    if (text[0] == '"') return add(header_reference::form::quoted, text);
    if (text[0] == '<' || text[0] == stringified) return expand_inside(std::string(text), 1);
    const std::string_view name = token_at(text, 0);
    const std::string_view call = text.substr(name.size());
    if (!macros_.contains(name) && trim(call).starts_with('(')) return false;
    return each_definition(name, [&](const macro& defined) {
      const std::optional<std::string> body = substituted(defined, call);
      return body && expand(trim(*body));
    });
  }

  expansions found;

 private:
  template <class Visit>
  bool each_definition(std::string_view name, Visit visit) {
    found.words.emplace(name);
    const auto [first, last] = macros_.equal_range(name);
    return std::all_of(first, last, [&](const auto& entry) {
      found.is_past_limit = ++steps_ > most_definitions;
      return !found.is_past_limit && visit(entry.second);
    });
  }

  /// Each word from `at` on may be replaced, or be left as it is.
  bool expand_inside(const std::string& text, std::size_t at) {
    if (text.size() > 4096 || text.find_first_of(" (") != std::string::npos) return false;
    for (std::string_view word; at < text.size(); at += word.size()) {
      word = token_at(text, at);
      const auto replace = [&](const macro& defined) {
        return defined.parameters || defined.body == word ||
               expand_inside(std::string(text).replace(at, word.size(), defined.body), at);
      };
      if (!each_definition(word, replace)) return false;
    }
    return add(text[0] == '<' ? header_reference::form::angled : header_reference::form::quoted,
               text);
  }

  bool add(header_reference::form how, std::string_view text) {
    const std::size_t close = text.find(text[0] == '<' ? '>' : text[0], 1);
    if (close != std::string_view::npos)
      found.names.push_back({how, std::string(text.substr(1, close - 1))});
    return close != std::string_view::npos;
  }

  const macro_table& macros_;
  int steps_ = 0;
};

}  // namespace

expansions expansions_of(std::string_view operand, const macro_table& macros) {
  expander all(macros);
  all.found.is_whole = all.expand(operand);
  return std::move(all.found);
}

}  // namespace echelon::ECHELON_DETAIL
