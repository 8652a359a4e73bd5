#pragma once

#include <charconv>
#include <echelon/linkage.hpp>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace echelon::ECHELON_DETAIL {

/// Joins the parts as a stream prints them, whatever the program's locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return std::move(out).str();
}

template <class Range>
std::string join(const Range& items, std::string_view separator) {
  std::string text;
  bool first = true;
  for (const auto& item : items) {
    text += concat(first ? "" : separator, item);
    first = false;
  }
  return text;
}

/// Three extents, as in `32x8x1`.
template <class Extents>
std::string by(const Extents& extents) {
  return concat(extents.x, 'x', extents.y, 'x', extents.z);
}

/// The parts between any of the `separators`, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Without white space at either end.
std::string_view trim(std::string_view text);

/// Takes `prefix` off `text` if it is there.
bool consume(std::string_view& text, std::string_view prefix);

std::string replace_all(std::string text, std::string_view from, std::string_view to);

bool is_identifier(std::string_view text);

/// The shortest text from which `read_number` gets the same number.
std::string exact_text(double number);

/// Nothing unless all of `text` is a number that fits.
template <class T>
std::optional<T> read_number(std::string_view text) {
  T value{};
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc() || end != text.data() + text.size()) return {};
  return value;
}

}  // namespace echelon::ECHELON_DETAIL
