#pragma once

#include <array>
#include <echelon/jit/options.hpp>
#include <span>
#include <variant>

namespace echelon::ECHELON_DETAIL {

/// Which of the two structs an option belongs to.
enum class stage : unsigned char { compile, link };

/// In the order of the alternatives of `member`.
enum class value_kind : unsigned char { absent, boolean, number, text, linker, texts, numbers };

template <class Options>
using member =
    std::variant<std::monostate, std::optional<bool> Options::*, std::optional<int> Options::*,
                 std::optional<std::string> Options::*, std::optional<jit::linker> Options::*,
                 std::vector<std::string> Options::*, std::vector<int> Options::*>;

struct option {
  std::string_view name;
  member<jit::program_options> in_program;
  member<jit::linker_options> in_linker;

  /// For each back end, empty if it lacks the option. `<value>`, `<bool>` and `<bit>` stand for the
  /// value. A spelling with none of them is given for true, and what follows a `|` for false.
  std::array<std::string_view, 3> spellings;
  /// Other names, separated by spaces. `name=value` implies the value.
  std::string_view aliases;
  std::string_view meaning;
  /// The range of a number.
  int least = 0;
  int most = 1 << 30;

  [[nodiscard]] value_kind kind(stage in) const {
    return static_cast<value_kind>(in == stage::compile ? in_program.index() : in_linker.index());
  }
  /// Whether a back end has a spelling of its own for it.
  [[nodiscard]] bool is_flag() const {
    return name != "name" && name != "linker" && name != "extra_flags";
  }
  [[nodiscard]] bool is_list(stage in) const { return kind(in) >= value_kind::texts; }
  [[nodiscard]] std::string_view spelling(jit::backend target) const {
    return spellings.at(static_cast<std::size_t>(target));
  }
};

/// By the value of `jit::linker`.
inline constexpr std::array<std::string_view, 2> linker_names{"nvjitlink", "driver"};

/// Every option, by name.
std::span<const option> option_table();

std::string_view name_of(jit::backend target);

}  // namespace echelon::ECHELON_DETAIL
