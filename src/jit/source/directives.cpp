#include "jit/source/directives.hpp"

#include <algorithm>

#include "jit/source/text.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

using form = header_reference::form;

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\v' || c == '\f'; }

/// Reads one directive, as if its continued lines were joined.
struct cursor {
  std::string_view text;
  std::size_t at;

  /// The end of the text is a line's end too.
  char peek() {
    while (at + 1 < text.size() && text[at] == '\\' && text[at + 1] == '\n') at += 2;
    return at < text.size() ? text[at] : '\n';
  }

  bool take(char c) {
    const bool found = peek() == c;
    at += found ? 1 : 0;
    return found;
  }

  /// Skips blanks and comments. Returns whether the directive goes on.
  bool more() {
    for (;;) {
      while (is_blank(peek())) ++at;
      cursor ahead = *this;
      if (!ahead.take('/')) return peek() != '\n';
      if (!ahead.take('*')) return ahead.peek() != '/';
      at = std::min(text.find("*/", ahead.at), text.size() - 2) + 2;
    }
  }

  /// The characters from here on that `fits`, which takes no line end.
  template <class Test>
  std::string run(Test fits) {
    std::string found;
    while (fits(peek())) {
      const std::size_t begin = at++;
      while (at < text.size() && text[at] != '\\' && fits(text[at])) ++at;
      found.append(text, begin, at - begin);
    }
    return found;
  }

  std::string word() {
    return run([](char c) { return is_word_character(c); });
  }

  /// Up to `close`, which is taken too. Nothing if the line ends first.
  std::optional<std::string> until(char close) {
    std::string inside = run([=](char c) { return c != close && c != '\n'; });
    return take(close) ? std::optional(std::move(inside)) : std::nullopt;
  }

  /// Up to the directive's end or a `)` with no partner, with one space for blanks and comments.
  std::string rest() {
    std::string tokens;
    int depth = 0;
    for (std::size_t before = at; more() && (peek() != ')' || depth > 0); before = at) {
      if (at != before && !tokens.empty()) tokens += ' ';
      depth += int{peek() == '('} - int{peek() == ')'};
      tokens += text[at++];
      if (tokens.back() == '"') tokens += until('"').value_or("") + '"';
    }
    return tokens;
  }

  std::optional<header_reference> operand() {
    if (!more()) return {};
    const std::size_t begin = at;
    const bool is_quoted = take('"');
    if (!is_quoted && !take('<')) return {{form::computed, rest()}};
    std::optional<std::string> name = until(is_quoted ? '"' : '>');
    if (!name) return {};
    return {{is_quoted ? form::quoted : form::angled, std::move(*name), begin, at}};
  }
};

/// Calls `visit` with each directive's name and a cursor behind that.
template <class Visit>
void each_directive(std::string_view text, Visit visit) {
  for (const char sign : {'#', '%'}) {
    for (std::size_t at = text.find(sign); at != std::string_view::npos;
         at = text.find(sign, at + 1)) {
      std::string_view before = text.substr(0, at);
      while (!before.empty() && is_blank(before.back())) before.remove_suffix(1);
      if (!before.empty() && !before.ends_with('\n') && !before.ends_with("*/")) continue;
      cursor line{text, at + 1};
      if ((sign == '%' && !line.take(':')) || !line.more()) continue;
      const std::string name = line.word();
      visit(name, line);
    }
  }
}

/// Libraries wrap the test in macros whose names end as its own does.
bool is_test(std::string_view name) {
  return name.ends_with("has_include") || name.ends_with("HAS_INCLUDE") ||
         name == "__has_include_next";
}

std::vector<header_reference> tests_in(cursor& line) {
  std::vector<header_reference> found;
  while (line.more()) {
    const std::string name = line.word();
    if (name.empty()) ++line.at;
    if (!is_test(name)) continue;
    const bool is_call = line.more() && line.take('(');
    header_reference& tested = found.emplace_back(
        (is_call ? line.operand() : std::nullopt).value_or(header_reference{form::hidden, name}));
    tested.skips = name.ends_with("_next");
    tested.is_test = true;
  }
  return found;
}

std::vector<header_reference> tests_in_macro(cursor& line) {
  const bool is_wrapper = is_test(line.word());
  const bool has_parameters = line.peek() == '(';
  std::vector<header_reference> found = tests_in(line);
  // A wrapper that hands its argument on is followed where it is used.
  std::erase_if(found, [&](const header_reference& tested) {
    return is_wrapper && tested.how >= form::computed && is_identifier(tested.name) &&
           (has_parameters || tested.how == form::hidden);
  });
  for (header_reference& tested : found) {
    if (tested.how != form::angled || has_parameters)
      tested = {.how = form::hidden, .name = "__has_include", .is_test = true};
  }
  return found;
}

}  // namespace

std::vector<header_reference> find_references(std::string_view text) {
  std::vector<header_reference> found;
  each_directive(text, [&](std::string_view name, cursor& line) {
    if (name == "include" || name == "include_next") {
      if (std::optional<header_reference> included = line.operand())
        found.emplace_back(std::move(*included)).skips = name != "include";
    } else if (name == "if" || name == "elif") {
      // A test with no operand is in `defined(__has_include)`.
      std::ranges::copy_if(
          tests_in(line), std::back_inserter(found),
          [](const header_reference& tested) { return tested.how != form::hidden; });
    } else if (name == "define" && line.more()) {
      std::ranges::copy(tests_in_macro(line), std::back_inserter(found));
    }
  });
  if (!std::ranges::is_sorted(found, {}, &header_reference::begin))
    std::ranges::stable_sort(found, {}, &header_reference::begin);
  return found;
}

void blank_line_names(std::string& text) {
  code_finder finder(text);
  each_directive(text, [&](std::string_view name, cursor& line) {
    const bool is_marker = read_number<int>(name).has_value();
    if (!is_marker && (name != "line" || !line.more() || line.word().empty())) return;
    const std::size_t start = line.at;
    if (finder.at(start - 1) != code_finder::kind::code) return;
    line.rest();
    for (std::size_t at = start; at < line.at; ++at) {
      if (text[at] != '\n' && text.compare(at, 2, "\\\n") != 0) text[at] = ' ';
    }
  });
}

std::vector<macro> find_macros(std::string_view text) {
  std::vector<macro> found;
  each_directive(text, [&](std::string_view name, cursor& line) {
    if (name != "define" || !line.more()) return;
    macro& defined = found.emplace_back(macro{line.word(), {}, {}});
    if (line.take('(')) {
      const std::string list = line.rest();
      const std::vector<std::string_view> names = split(list, ", ");
      defined.parameters.emplace(names.begin(), names.end());
      line.take(')');
    }
    defined.body = line.rest();
  });
  return found;
}

}  // namespace echelon::ECHELON_DETAIL
