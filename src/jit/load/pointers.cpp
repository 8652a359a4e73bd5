#include "jit/load/pointers.hpp"

#include <algorithm>

#include "jit/source/text.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// What a pointer leads to, as `int*` for `const uint4*`.
struct pointee {
  /// Empty for `void` and structs, which may stand for anything.
  std::string numbers;
  bool is_unsigned;
  bool is_const;
  /// A plain `char`, which has either sign.
  bool is_text;
  size_t alignment = 1;

  [[nodiscard]] bool is_byte() const {
    return numbers.starts_with("char") || numbers.starts_with("bool") ||
           numbers.starts_with("__nv_fp8");
  }
};

/// 0 for what is no number.
size_t bytes_of(std::string_view number) {
  if (is_among(number, "char bool __nv_fp8_e4m3 __nv_fp8_e5m2")) return 1;
  if (is_among(number, "short __half __nv_bfloat16")) return 2;
  if (is_among(number, "int float")) return 4;
  return is_among(number, "long double") ? 8 : 0;
}

/// `count` is how a vector's name ends. It is empty for a single number.
size_t alignment_of(size_t bytes, std::string_view count) {
  if (count == "4_32a") return 32;
  if (count.starts_with('4')) return std::min<size_t>(4 * bytes, 16);
  return count == "2" ? 2 * bytes : bytes;
}

pointee pointee_of(std::string_view pointer) {
  const std::vector<std::string_view> all = split(pointer.substr(0, pointer.find('[')), " *&()");
  const auto has = [&](std::string_view word) { return std::ranges::count(all, word) > 0; };
  std::string words;
  for (const std::string_view word : all) {
    if (!is_among(word, "const volatile unsigned signed int")) words += word;
  }
  if (words.empty()) words = "int";
  pointee found{"", has("unsigned"), has("const"),
                words == "char" && !has("unsigned") && !has("signed")};
  std::string_view name = words;
  static constexpr std::pair<std::string_view, std::string_view> fixed_widths[] = {
      {"int8_t", "char"}, {"int16_t", "short"}, {"int32_t", "int"}, {"int64_t", "long"}};
  for (const auto& [fixed, plain] : fixed_widths) {
    std::string_view own = name;
    consume(own, "cuda::");
    consume(own, "std::");
    const bool is_unsigned = consume(own, "u");
    if (own != fixed) continue;
    found.is_unsigned = is_unsigned;
    name = plain;
  }
  size_t end = name.starts_with('_') ? name.size() : name.find_first_of("1234");
  if (name == "__half2" || name == "__nv_bfloat162") --end;
  std::string_view count;
  if (end < name.size() && is_among(name.substr(end), "1 2 3 4 4_16a 4_32a")) {
    count = name.substr(end);
    name = name.substr(0, end);
    found.is_unsigned = consume(name, "u");
  }
  if (name == "longlong") name = "long";
  const auto depth = static_cast<size_t>(
      std::ranges::count_if(pointer, [](char c) { return c == '*' || c == '&'; }));
  if (const size_t bytes = bytes_of(name); depth > 0 && bytes != 0) {
    found.numbers = std::string(name).append(depth, '*');
    found.alignment = depth == 1 ? alignment_of(bytes, count) : alignof(void*);
  }
  return found;
}

}  // namespace

bool points_elsewhere(std::string_view parameter, std::string_view argument, bool is_named) {
  const pointee wanted = pointee_of(parameter);
  const pointee given = pointee_of(argument);
  if (is_named && given.is_const && !wanted.is_const) return true;
  if (wanted.numbers.empty() || (given.numbers.empty() && !is_named)) return false;
  if (is_named)
    return wanted.numbers != given.numbers ||
           (wanted.is_unsigned != given.is_unsigned && !wanted.is_text);
  const bool has_bits = wanted.numbers.starts_with("__") && given.numbers.starts_with("short");
  return wanted.numbers != given.numbers && !has_bits && !wanted.is_byte() && !given.is_byte();
}

size_t alignment_for(std::string_view pointer) { return pointee_of(pointer).alignment; }

}  // namespace echelon::ECHELON_DETAIL
