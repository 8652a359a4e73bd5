#include "jit/options/parse.hpp"

#include <algorithm>
#include <echelon/error.hpp>
#include <iomanip>
#include <numeric>

#include "jit/options/values.hpp"
#include "jit/options/words.hpp"
#include "support/lasting.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

struct known_name {
  const option* field;
  std::optional<std::string> implied;
};

/// `--prec-div`, `-prec-div` and `prec_div` are one name.
std::string plain(std::string_view name) {
  std::string text(name.substr(std::min(name.find_first_not_of('-'), name.size())));
  std::ranges::replace(text, '-', '_');
  return text;
}

using name_index = std::map<std::string, known_name>;

name_index index_names(stage in) {
  name_index names;
  for (const option& field : option_table()) {
    if (field.kind(in) == value_kind::absent) continue;
    names[std::string(field.name)] = {&field, {}};
    for (const std::string_view spelling : field.spellings) {
      const std::vector<std::string_view> choices = split(spelling, "|");
      if (choices.size() == 2) {
        names[plain(choices[0])] = {&field, "true"};
        if (plain(choices[1]).starts_with("ptxas")) continue;  // that flag is another field's
        names[plain(choices[1])] = {&field, "false"};
      } else if (spelling.starts_with('-')) {
        names[plain(spelling.substr(0, spelling.find_first_of("=<")))] = {&field, {}};
      }
    }
    for (const std::string_view alias : split(field.aliases, " ")) {
      const std::vector<std::string_view> parts = split(alias, "=");
      names[plain(parts[0])] = {
          &field, parts.size() == 2 ? std::optional<std::string>(parts[1]) : std::nullopt};
    }
  }
  return names;
}

const name_index& names_of(stage in) {
  static const lasting<name_index> compile(index_names(stage::compile));
  static const lasting<name_index> link(index_names(stage::link));
  return in == stage::compile ? *compile : *link;
}

/// The field that `name` sets, and its value if the flag holds or implies one. No field if unknown.
known_name look_up(stage in, std::string_view name, std::optional<std::string> value) {
  const name_index& names = names_of(in);
  if (value && names.contains(plain(name) + '=' + *value))
    return names.at(plain(name) + '=' + *value);
  const auto found = names.find(plain(name));
  if (found == names.end()) return {};
  const known_name& known = found->second;
  // `--device-w=false` is the opposite of `--device-w`.
  if (value && known.implied == "false") {
    if (const auto on = read_boolean(*value)) value = *on ? "false" : "true";
  }
  return {known.field, value ? value : known.implied};
}

known_name recognise(stage in, std::string_view word) {
  if (!word.starts_with('-')) return {};
  const std::size_t end = word.find_first_of("= ");
  known_name known =
      look_up(in, word.substr(0, end),
              end == std::string_view::npos ? std::nullopt
                                            : std::optional<std::string>(word.substr(end + 1)));
  if (known.field != nullptr || word.size() < 3) return known;
  const bool attached = word[1] == 'D' || word[1] == 'I' || word[1] == 'U' ||
                        (word[1] == 'O' && read_number<int>(word.substr(2)));
  return attached ? look_up(in, word.substr(0, 2), std::string(word.substr(2))) : known;
}

struct flag {
  known_name known;
  std::span<const std::string> words;
};

/// Takes the first flag off `words`, with the next word if that is its value.
flag next_flag(stage in, std::span<const std::string>& words) {
  flag result{recognise(in, words.front()), words.first(1)};
  auto& [field, value] = result.known;
  if (field != nullptr && !value) {
    const bool is_boolean = field->kind(in) == value_kind::boolean;
    const bool next_is_value =
        words.size() > 1 && (is_boolean ? read_boolean(words[1]).has_value()
                                        : !words[1].starts_with('-') || words[1] == "-" ||
                                              field->name == "ptxas_options");
    if (next_is_value) result.words = words.first(2);
    value = is_boolean ? "true" : "";
    if (next_is_value) value = words[1];
  }
  words = words.subspan(result.words.size());
  return result;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (c == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

[[noreturn]] void refuse_name(stage in, std::string_view name) {
  const std::string given = plain(name.substr(0, 100));
  const auto& [nearest, known] = *std::ranges::min_element(
      names_of(in), {}, [&](const auto& entry) { return edit_distance(given, entry.first); });
  throw error(
      concat("there is no ", in == stage::compile ? "program" : "linker", " option ",
             std::quoted(name.substr(0, 100)), ". The nearest is ", nearest,
             nearest == known.field->name ? "" : concat(" (the field ", known.field->name, ')'),
             ". To pass a flag as it is, use extra_flags"));
}

}  // namespace

template <class Options>
Options from_pairs(const std::vector<std::pair<std::string, std::string>>& pairs) {
  constexpr stage in = stage_of<Options>;
  options_builder<Options> result;
  for (const auto& [name, value] : pairs) {
    const known_name known =
        look_up(in, trim(name), value.empty() ? std::nullopt : std::optional(value));
    if (known.field == nullptr) refuse_name(in, name);
    const char* bare = known.field->kind(in) == value_kind::boolean ? "true" : "";
    result.add(*known.field, known.implied.value_or(bare), concat(name, " = ", value));
  }
  return result.options;
}

template <class Options>
Options from_flags(std::string_view flags) {
  options_builder<Options> result;
  const std::vector<std::string> words = split_words(flags);
  bool may_be_value = false;
  for (std::span<const std::string> rest = words; !rest.empty();) {
    const auto [known, own] = next_flag(stage_of<Options>, rest);
    const std::string& word = own.front();
    if (known.field != nullptr) {
      result.add(*known.field, known.implied.value_or(""), join(own, " "));
    } else if (word.starts_with('-') || may_be_value) {
      result.add(*look_up(stage_of<Options>, "extra_flags", {}).field, word, word);
    } else {
      throw error(concat("expected a flag but found ", std::quoted(word),
                         ". A flag starts with -, and a value with spaces needs quotes"));
    }
    may_be_value =
        known.field == nullptr && word.starts_with('-') && word.find('=') == std::string::npos;
  }
  return result.options;
}

template <class Options>
Options checked(const Options& given) {
  constexpr stage in = stage_of<Options>;
  options_builder<Options> result(given);
  const std::vector<std::string> extra = std::exchange(result.options.extra_flags, {});
  for (std::span<const std::string> rest = extra; !rest.empty();) {
    auto [known, own] = next_flag(in, rest);
    const std::string origin = concat(join(own, " "), " in extra_flags");
    const std::string value = known.implied.value_or("");
    try {
      if (known.field != nullptr) checked_values(*known.field, in, value, origin);
    } catch (const error&) {
      // A later back end may take values that this one does not, unless the field is set too.
      if (!known.field->is_list(in) && result.has(*known.field)) throw;
      known.field = nullptr;
    }
    if (known.field != nullptr) {
      result.add(*known.field, value, origin);
    } else {
      for (const std::string& word : own) result.options.extra_flags.push_back(word);
    }
  }
  return result.options;
}

template jit::program_options from_pairs(const std::vector<std::pair<std::string, std::string>>&);
template jit::linker_options from_pairs(const std::vector<std::pair<std::string, std::string>>&);
template jit::program_options from_flags(std::string_view);
template jit::linker_options from_flags(std::string_view);
template jit::program_options checked(const jit::program_options&);
template jit::linker_options checked(const jit::linker_options&);

}  // namespace echelon::ECHELON_DETAIL
