#pragma once

#include <sstream>
#include <string>
#include <string_view>

namespace echelon::detail {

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

}  // namespace echelon::detail
