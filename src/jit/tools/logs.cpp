#include "jit/tools/logs.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

bool mentions(std::string_view log, std::initializer_list<std::string_view> any_of) {
  return std::ranges::any_of(
      any_of, [&](std::string_view words) { return log.find(words) != std::string_view::npos; });
}

}  // namespace

bool misses_header(std::string_view log) { return mentions(log, {" open source file "}); }

bool names_a_value(std::string_view log) {
  return std::ranges::any_of(split(log, "\n"), [](std::string_view line) {
    return line.starts_with("__nv_name_map") && line.ends_with("must have a constant value");
  });
}

bool blames_source(std::string_view log) {
  return mentions(log, {"): error", "error   :"}) &&
         !mentions(log, {"catastrophic error", "ut of memory", "emory allocation", "nternal error",
                         "PCH", "precompiled"});
}

bool hides_link_error(std::string_view log) { return mentions(log, {"error   :"}); }

}  // namespace echelon::ECHELON_DETAIL
