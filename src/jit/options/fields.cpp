#include "jit/options/fields.hpp"

#include <algorithm>
#include <echelon/error.hpp>

#include "jit/options/architecture.hpp"
#include "jit/options/values.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// Calls `visit` with the pointer to `field` in `Options`, if that has one.
template <class Options, class Visit>
void visit_member(const option& field, Visit visit) {
  std::visit(
      [&](auto pointer) {
        if constexpr (std::is_member_pointer_v<decltype(pointer)>) visit(pointer);
      },
      std::get<const member<Options>&>(std::tie(field.in_program, field.in_linker)));
}

template <class Held>
concept holds_one = requires(Held held) { held.has_value(); };

template <class Options>
std::vector<std::string> texts_of(const Options& options, const option& field) {
  std::vector<std::string> texts;
  const auto add = [&]<class T>(const T& value) {
    if constexpr (std::is_same_v<T, jit::linker>)
      texts.emplace_back(linker_names.at(static_cast<std::size_t>(value)));
    else
      texts.push_back(concat(std::boolalpha, value));
  };
  visit_member<Options>(field, [&]<class Held>(Held Options::* pointer) {
    const Held& held = options.*pointer;
    if constexpr (holds_one<Held>) {
      if (held) add(*held);
    } else {
      std::ranges::for_each(held, add);
    }
  });
  return texts;
}

template <class T>
T from_checked_text(const std::string& text) {
  if constexpr (std::is_same_v<T, bool>)
    return text == "true";
  else if constexpr (std::is_same_v<T, int>)
    return std::stoi(text);
  else if constexpr (std::is_same_v<T, jit::linker>)
    return static_cast<T>(std::ranges::find(linker_names, text) - linker_names.begin());
  else
    return text;
}

std::string_view macro_name(std::string_view definition) {
  return definition.substr(0, definition.find_first_of("=("));
}

/// Empty where a false value needs no flag.
std::string spell(std::string_view spelling, const std::string& value) {
  const std::size_t hole = spelling.find('<');
  if (hole == std::string_view::npos) {
    const std::size_t bar = spelling.find('|');
    if (value == "true") return std::string(spelling.substr(0, bar));
    return std::string(bar == std::string_view::npos ? "" : spelling.substr(bar + 1));
  }
  const char* bit = value == "true" ? "1" : "0";
  return concat(spelling.substr(0, hole), spelling.ends_with("<bit>") ? bit : value);
}

[[noreturn]] void refuse_both(std::string_view first, std::string_view second) {
  throw error(concat(first, " contradicts ", second, ". Keep one of them"));
}

/// For an option that `tool` lacks. False asks nothing where true is a bare flag.
void refuse_unless_idle(std::string_view tool, const option& field, const std::string& value) {
  if (value == "false" && std::ranges::none_of(field.spellings, [](std::string_view other) {
        return other.ends_with('>');
      }))
    return;
  throw error(concat(tool, " cannot apply ", field.name, " = ", value, ". Leave it unset"));
}

}  // namespace

template <class Options>
options_builder<Options>::options_builder(const Options& given) {
  for (const option& field : option_table()) {
    for (const std::string& value : texts_of(given, field))
      add(field, value, concat(field.name, " = ", value));
  }
}

template <class Options>
void options_builder<Options>::add(const option& field, std::string_view value,
                                   const std::string& origin) {
  for (const std::string& text : checked_values(field, stage_of<Options>, value, origin)) {
    const std::string& first = origins_.try_emplace(&field, origin).first->second;
    visit_member<Options>(field, [&]<class Held>(Held Options::* pointer) {
      const auto item = from_checked_text<typename Held::value_type>(text);
      Held& held = options.*pointer;
      if constexpr (holds_one<Held>) {
        if (held && held != item) refuse_both(first, origin);
        held = item;
      } else {
        held.push_back(item);
      }
    });
  }
  if constexpr (stage_of<Options> == stage::compile) {
    // Macros are undefined last, so a definition must cancel an earlier -U.
    if (field.name == "define_macro") std::erase(options.undefine_macro, macro_name(value));
  }
}

template <class Options>
std::vector<std::string> flags_for(const Options& options, jit::backend target) {
  std::vector<std::string> result;
  for (const option& field : option_table()) {
    if (!field.is_flag()) continue;
    const std::string_view spelling = field.spelling(target);
    for (std::string value : texts_of(options, field)) {
      if (spelling.empty()) {
        refuse_unless_idle(name_of(target), field, value);
        continue;
      }
      if (field.name == "arch" && target != jit::backend::nvrtc) {
        const architecture parsed = architecture::parse(value);
        value = target == jit::backend::nvvm ? parsed.virtual_name() : parsed.real_name();
      }
      if (std::string flag = spell(spelling, value); !flag.empty())
        result.push_back(std::move(flag));
    }
  }
  result.insert(result.end(), options.extra_flags.begin(), options.extra_flags.end());
  return result;
}

template class options_builder<jit::program_options>;
template class options_builder<jit::linker_options>;
template std::vector<std::string> flags_for(const jit::program_options&, jit::backend);
template std::vector<std::string> flags_for(const jit::linker_options&, jit::backend);

void require_unset(const jit::linker_options& options, std::string_view tool) {
  for (const option& field : option_table()) {
    for (const std::string& value : texts_of(options, field))
      refuse_unless_idle(tool, field, value);
  }
}

jit::program_options with_defaults(const jit::program_options& own, jit::program_options defaults) {
  if (own.use_fast_math == true)
    defaults.fma = defaults.ftz = defaults.prec_div = defaults.prec_sqrt = std::nullopt;
  for (const std::string& defined : own.define_macro) {
    for (auto* list : {&defaults.define_macro, &defaults.undefine_macro}) {
      std::erase_if(*list, [&](const std::string& other) {
        return macro_name(other) == macro_name(defined);
      });
    }
  }
  for (const option& field : option_table()) {
    visit_member<jit::program_options>(
        field, [&]<class Held>(Held jit::program_options::* pointer) {
          const Held& given = own.*pointer;
          Held& held = defaults.*pointer;
          if constexpr (holds_one<Held>) {
            if (given) held = given;
          } else {
            // The first directory wins, but the last flag.
            held.insert(field.name == "include_path" ? held.begin() : held.end(), given.begin(),
                        given.end());
          }
        });
  }
  return defaults;
}

void imply(std::optional<bool>& field, std::string_view name, bool value, std::string_view cause) {
  if (field == !value) refuse_both(concat(name, " = ", std::boolalpha, !value), cause);
  field = value;
}

}  // namespace echelon::ECHELON_DETAIL
