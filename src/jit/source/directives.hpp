#pragma once

// What a clean text's directives say about headers. No `#if` is evaluated and comments are not
// told from code, so more may be found than the compiler meets, but never less.

#include <echelon/linkage.hpp>
#include <optional>
#include <string>
#include <vector>

namespace echelon::ECHELON_DETAIL {

/// An `#include` or a `__has_include`.
struct header_reference {
  enum class form : unsigned char {
    quoted,
    angled,
    /// `name` is what follows, which macros turn into one of the forms above.
    computed,
    /// A macro holds the test, so what it tests depends on where that is used.
    hidden
  };

  form how;
  std::string name;
  /// Where the name stands in the text, with its quotes or brackets.
  std::size_t begin = 0;
  std::size_t end = 0;
  /// It is `include_next`.
  bool skips = false;
  bool is_test = false;
};

std::vector<header_reference> find_references(std::string_view text);

/// Makes each `#line` set only the number.
void blank_line_names(std::string& text);

struct macro {
  std::string name;
  std::optional<std::vector<std::string>> parameters;
  std::string body;
};

std::vector<macro> find_macros(std::string_view text);

}  // namespace echelon::ECHELON_DETAIL
