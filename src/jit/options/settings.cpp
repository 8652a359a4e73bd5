#include "jit/options/settings.hpp"

#include <algorithm>
#include <echelon/error.hpp>

#include "jit/options/architecture.hpp"
#include "jit/options/values.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

template <class Options>
const member<Options>& member_of(const option& field) {
  if constexpr (std::is_same_v<Options, jit::program_options>)
    return field.in_program;
  else
    return field.in_linker;
}

/// Calls `visit(field, value)` with each member of `options`.
template <class Options, class Visit>
void each_member(Options& options, Visit visit) {
  for (const option& field : option_table()) {
    std::visit(
        [&](auto pointer) {
          if constexpr (std::is_member_pointer_v<decltype(pointer)>) visit(field, options.*pointer);
        },
        member_of<std::remove_const_t<Options>>(field));
  }
}

template <class Options>
void read_members(const Options& options, settings& into) {
  each_member(options, [&](const option& field, const auto& held) {
    const auto add = [&](const auto& value) {
      into.add(field.name, concat(std::boolalpha, value));
    };
    if constexpr (requires { held.has_value(); }) {
      if (held) add(*held);
    } else {
      std::ranges::for_each(held, add);
    }
  });
}

template <class Options>
Options write_members(const settings& from) {
  Options options;
  each_member(options, [&]<class Held>(const option& field, Held& held) {
    for (const std::string& text : from.all(field.name)) {
      typename Held::value_type value{};
      if constexpr (std::is_same_v<decltype(value), bool>)
        value = text == "true";
      else if constexpr (std::is_same_v<decltype(value), int>)
        value = std::stoi(text);
      else
        value = text;
      if constexpr (requires { held.has_value(); })
        held = value;
      else
        held.push_back(value);
    }
  });
  return options;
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

}  // namespace

settings::settings(const jit::program_options& options) : stage_(stage::compile) {
  read_members(options, *this);
}
settings::settings(const jit::linker_options& options) : stage_(stage::link) {
  read_members(options, *this);
}

jit::program_options settings::to_program_options() const {
  return write_members<jit::program_options>(*this);
}
jit::linker_options settings::to_linker_options() const {
  return write_members<jit::linker_options>(*this);
}

void settings::add(const option& field, std::string_view value, const std::string& origin) {
  const std::vector<std::string> items = checked_values(field, stage_, value, origin);
  std::vector<std::string>& held = values_[field.name];
  if (field.is_list(stage_)) {
    held.insert(held.end(), items.begin(), items.end());
  } else if (held.empty()) {
    held = items;
    origins_[field.name] = origin;
  } else if (held != items) {
    throw error(concat(origins_[field.name], " contradicts ", origin, ". Keep one of them"));
  }
  // Macros are undefined last, so a definition must cancel an earlier -U.
  if (field.name == "define_macro") std::erase(values_["undefine_macro"], macro_name(value));
}

void settings::add(std::string_view name, std::string_view value) {
  add(*find_field(name, stage_), value, concat(name, " = ", value));
}

void settings::erase(std::string_view name) { values_.erase(name); }

const std::vector<std::string>& settings::all(std::string_view name) const {
  static const std::vector<std::string> none;
  const auto found = values_.find(name);
  return found == values_.end() ? none : found->second;
}

std::optional<std::string> settings::get(std::string_view name) const {
  return has(name) ? std::optional(all(name).front()) : std::nullopt;
}

settings settings::over(const settings& defaults) const {
  settings merged = defaults;
  if (is_on("use_fast_math")) {
    for (const char* implied : {"fma", "ftz", "prec_div", "prec_sqrt"}) merged.erase(implied);
  }
  for (const std::string& own : all("define_macro")) {
    for (const char* list : {"define_macro", "undefine_macro"}) {
      std::erase_if(merged.values_[list],
                    [&](const std::string& other) { return macro_name(other) == macro_name(own); });
    }
  }
  for (const auto& [name, own] : values_) {
    std::vector<std::string>& held = merged.values_[name];
    if (!find_field(name, stage_)->is_list(stage_)) {
      held = own;
      merged.origins_[name] = origins_.at(name);
    } else {
      // The first directory wins, but the last flag.
      held.insert(name == "include_path" ? held.begin() : held.end(), own.begin(), own.end());
    }
  }
  return merged;
}

std::vector<std::string> settings::flags(jit::backend target) const {
  std::vector<std::string> result;
  for (const auto& [name, values] : values_) {
    if (name == "name" || name == "extra_flags") continue;
    const option& field = *find_field(name, stage_);
    const std::string_view spelling = field.spelling(target);
    for (std::string value : values) {
      if (spelling.empty()) {
        const bool asks_nothing =
            value == "false" && std::ranges::none_of(field.spellings, [](std::string_view other) {
              return other.ends_with('>');
            });
        if (asks_nothing) continue;
        throw error(
            concat(name_of(target), " cannot apply ", name, " = ", value, ". Leave it unset"));
      }
      if (name == "arch" && target != jit::backend::nvrtc) {
        const architecture parsed = architecture::parse(value);
        value = target == jit::backend::nvvm ? parsed.virtual_name() : parsed.real_name();
      }
      if (std::string flag = spell(spelling, value); !flag.empty())
        result.push_back(std::move(flag));
    }
  }
  result.insert(result.end(), all("extra_flags").begin(), all("extra_flags").end());
  return result;
}

}  // namespace echelon::ECHELON_DETAIL
