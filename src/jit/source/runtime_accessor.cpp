#include <algorithm>
#include <array>
#include <echelon/error.hpp>
#include <iomanip>

#include "jit/source/type_names.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace echelon {
namespace {

using detail::concat;

struct element {
  std::string_view code;
  std::string_view name;  // that of the <cstdint> type on Linux

  [[nodiscard]] detail::u64 size() const { return static_cast<detail::u64>(code[1] - '0'); }
};

constexpr auto element_types = std::to_array<element>({{"i1", "signed char"},
                                                       {"u1", "unsigned char"},
                                                       {"i2", "short"},
                                                       {"u2", "unsigned short"},
                                                       {"i4", "int"},
                                                       {"u4", "unsigned int"},
                                                       {"i8", "long"},
                                                       {"u8", "unsigned long"},
                                                       {"f4", "float"},
                                                       {"f8", "double"}});

}  // namespace

std::string detail::accessor_name(u64 field) {
  std::string name = concat("echelon::local_accessor<", element_types.at(field >> 2 & 15).name);
  for (u64 axis = 0; axis < (field & 3); ++axis) name += concat(", ", dynamic, "ul");
  return name + '>';
}

jit::runtime_accessor::runtime_accessor(std::string_view type, const detail::given_size* extents,
                                        std::size_t rank) {
  const auto* found = std::ranges::find(element_types, type, &element::code);
  if (found == element_types.end()) {
    throw error(concat("jit::local has no element type ", std::quoted(type),
                       ". Use one of i1 u1 i2 u2 i4 u4 i8 u8 f4 f8"));
  }
  if (rank < 1 || rank > 3)
    throw error(concat("jit::local has ", rank, " extents, but takes 1 to 3"));
  element_ = static_cast<detail::u32>(found - element_types.begin());
  rank_ = static_cast<detail::u32>(rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const auto [bits, negative] = extents[axis];
    constexpr detail::quantity limits{"an extent of jit::local", 0, detail::largest<detail::u32>};
    if (negative || bits > limits.most)
      detail::refuse_value(limits, negative, negative ? 0 - bits : bits);
    words_[axis] = static_cast<detail::u32>(bits);
  }
}

std::string_view jit::runtime_accessor::element_type() const {
  return element_types.at(element_).code;
}

void jit::runtime_accessor::require_match(const char* code, const std::type_info& wanted,
                                          std::initializer_list<std::size_t> extents) const {
  const std::span own(words_, rank_);
  if (code == nullptr || code != element_type() ||
      !std::ranges::equal(extents, own, [](std::size_t fixed, detail::u32 given) {
        return fixed == dynamic || fixed == given;
      })) {
    throw error(concat(
        "jit::local(", std::quoted(element_type()), ", {", detail::join(own, ", "),
        "}) does not suit the parameter ",
        detail::replace_all(detail::demangle(wanted.name()), concat(dynamic, "ul"), "dynamic")));
  }
}

void jit::runtime_accessor::place_in(detail::shared_layout& layout) {
  const detail::u64 size = element_types.at(element_).size();
  words_[rank_] =
      layout.place(size, size, words_[0], rank_ > 1 ? words_[1] : 1, rank_ > 2 ? words_[2] : 1);
}

}  // namespace echelon
