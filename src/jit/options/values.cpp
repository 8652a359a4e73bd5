#include "jit/options/values.hpp"

#include <algorithm>
#include <echelon/error.hpp>

#include "jit/options/architecture.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

[[noreturn]] void refuse(const std::string& origin, const option& field,
                         const std::string& expected) {
  throw error(concat("cannot use ", origin, ": ", field.name, " takes ", expected));
}

std::string checked_number(const option& field, std::string_view text, const std::string& origin) {
  const std::optional<int> number = read_number<int>(trim(text));
  if (field.name == "optimization_level" && number != 0 && number != 3)
    refuse(origin, field, "0 or 3");
  if (!number || *number < field.least || *number > field.most) {
    refuse(origin, field, concat("a whole number from ", field.least, " to ", field.most));
  }
  return concat(*number);
}

/// NVRTC takes one assembler flag at a time, where nvcc takes `-v,-O2`.
std::vector<std::string> assembler_flags(std::string_view text) {
  std::vector<std::string> flags;
  for (const std::string_view word : split(text, " \t")) {
    std::size_t start = 0;
    for (std::size_t comma = 0; (comma = word.find(",-", start)) != std::string_view::npos;
         start = comma + 1) {
      if (comma > start) flags.emplace_back(word.substr(start, comma - start));
    }
    flags.emplace_back(word.substr(start));
  }
  return flags;
}

std::string checked_text(const option& field, std::string_view text, const std::string& origin) {
  if (text.empty()) refuse(origin, field, "a value that is not empty");
  if (field.name == "arch") return architecture::parse(trim(text)).name();
  if (field.name == "standard" && read_number<int>(text)) return concat("c++", text);
  if (field.name == "define_macro" || field.name == "undefine_macro") {
    // The preprocessor would drop the rest of the definition.
    if (text.find_first_of("\r\n") != std::string_view::npos) refuse(origin, field, "one line");
    if (!is_identifier(field.name == "define_macro" ? text.substr(0, text.find_first_of("=("))
                                                    : text)) {
      refuse(origin, field, "the name of a macro, as in NAME or, to define it, NAME=value");
    }
  }
  return std::string(text);
}

}  // namespace

std::optional<bool> read_boolean(std::string_view text) {
  std::string word(trim(text));
  for (char& c : word) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  if (word == "true" || word == "1" || word == "on" || word == "yes") return true;
  if (word == "false" || word == "0" || word == "off" || word == "no") return false;
  return {};
}

std::vector<std::string> checked_values(const option& field, stage in, std::string_view value,
                                        const std::string& origin) {
  if (value.find('\0') != std::string_view::npos) {
    throw error(concat("the value of ", field.name, " holds a NUL byte, which would cut it short"));
  }
  std::vector<std::string> items;
  switch (field.kind(in)) {
    case value_kind::boolean:
      if (const auto on = read_boolean(value)) return {*on ? "true" : "false"};
      refuse(origin, field, "true or false");
    case value_kind::linker:
      if (std::ranges::count(linker_names, trim(value)) > 0) return {std::string(trim(value))};
      refuse(origin, field, "nvjitlink or driver");
    case value_kind::number: return {checked_number(field, value, origin)};
    case value_kind::numbers:
      for (const std::string_view item : split(value, ","))
        items.push_back(checked_number(field, item, origin));
      break;
    default:
      if (field.name != "ptxas_options") return {checked_text(field, value, origin)};
      items = assembler_flags(value);
  }
  if (items.empty()) refuse(origin, field, "a value that is not empty");
  return items;
}

}  // namespace echelon::ECHELON_DETAIL
