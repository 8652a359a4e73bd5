#include "jit/source/ptx.hpp"

#include <algorithm>

#include "jit/source/text.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// What the declaration at the start of `text` defines. Empty for a prototype.
std::string_view defined_name(std::string_view text) {
  std::string_view name;
  std::string_view token = next_ptx_token(text);
  const bool is_function = token == ".func" || token == ".entry";
  for (int depth = 0; !token.empty() && token != "{" && token != ";";
       token = next_ptx_token(text)) {
    depth += int{token == "("} - int{token == ")"};
    if (name.empty() && depth == 0 && is_word_character(token[0]) &&
        (token[0] < '0' || token[0] > '9'))
      name = token;
  }
  return is_function && token != "{" ? "" : name;
}

/// Takes a name off a symbol, such as `4cuda`. Empty if none is next.
std::string_view next_scope(std::string_view& symbol) {
  const std::size_t digits = std::min(symbol.find_first_not_of("0123456789"), symbol.size());
  const std::string_view name =
      symbol.substr(digits, read_number<std::size_t>(symbol.substr(0, digits)).value_or(0));
  symbol.remove_prefix(digits + name.size());
  return name;
}

}  // namespace

std::string_view next_ptx_token(std::string_view& text) {
  const auto take = [&](std::size_t size) {
    const std::string_view token = text.substr(0, size);
    text.remove_prefix(token.size());
    return token;
  };
  const auto through = [&](std::size_t at, std::size_t size) {
    return take(std::min(at, text.size()) + size);
  };
  for (;;) {
    take(text.find_first_not_of(" \t\r\n\f\v"));
    if (text.starts_with("//")) {
      take(text.find_first_of("\r\n"));
    } else if (text.starts_with("/*")) {
      through(text.find("*/", 2), 2);
    } else if (text.empty() || text[0] == '"') {
      return through(text.find_first_of("\"\n", 1), 1);
    } else {
      const auto in_word = [](char c) { return is_word_character(c) || c == '.' || c == '%'; };
      const auto end = std::ranges::find_if_not(text, in_word);
      return take(std::max<std::size_t>(1, static_cast<std::size_t>(end - text.begin())));
    }
  }
}

variable_facts declared_variable(std::string_view text, bool is_constant) {
  variable_facts variable{"", 1, is_constant};
  std::string_view token = next_ptx_token(text);
  for (; !token.empty() && token != "=" && token != ";" && token != ",";
       token = next_ptx_token(text)) {
    if (token == "[") {
      variable.size *= read_number<std::size_t>(next_ptx_token(text)).value_or(0);
    } else if (token[0] == '.' && token.size() > 2) {
      if (const auto count = read_number<std::size_t>(token.substr(2)))
        variable.size *= token[1] == 'v' ? *count : *count / 8;
    } else if (is_word_character(token[0]) && (token[0] < '0' || token[0] > '9')) {
      variable.symbol = token;
    }
  }
  variable.has_initializer = token == "=";
  return variable;
}

bool is_library_variable(std::string_view symbol) {
  if (symbol.empty() || symbol[0] == '$' || symbol[0] == '.' || symbol.starts_with("_ZT") ||
      symbol.starts_with("__unnamed_") || symbol.starts_with("__nv_"))
    return true;
  if (!consume(symbol, "_ZN")) return false;
  std::string_view outer = next_scope(symbol);
  if (outer.starts_with("_INTERNAL_")) outer = next_scope(symbol);
  // A user may have these namespaces too, but none of the libraries' within them.
  const std::string_view inner = next_scope(symbol);
  if (outer == "cuda") return is_among(inner, "std ptx device") || inner.starts_with("__");
  if (outer == "nv") return inner == "target";
  return is_among(outer, "echelon cub thrust cooperative_groups");
}

ptx_facts read_ptx(std::string_view text) {
  ptx_facts facts;
  const auto next = [&] { return next_ptx_token(text); };
  std::string_view before;
  for (std::string_view token = next(); !token.empty(); before = token, token = next()) {
    if ((token == ".global" || token == ".const") && before != ".extern" && before != ".ptr") {
      variable_facts variable = declared_variable(text, token == ".const");
      if (!is_library_variable(variable.symbol)) facts.variables.push_back(std::move(variable));
    }
    if (token == ".version" && facts.version.empty()) facts.version = next();
    if (token == ".target" && facts.target.empty()) facts.target = next();
    if (const std::string_view name = token == ".visible" ? defined_name(text) : ""; !name.empty())
      facts.definitions.emplace_back(name);
    if (token != ".entry") continue;
    const std::string symbol(next());
    std::string forms;
    for (token = next(); !token.empty() && token != "{" && token != ";"; token = next()) {
      if (token.starts_with(".param")) forms += 'n';
      if (token == "[" && !forms.empty()) forms.back() = 's';
    }
    if (token != "{") continue;
    facts.kernels.push_back(symbol);
    if (!symbol.starts_with("_Z")) facts.parameter_forms[symbol] = forms;
  }
  return facts;
}

}  // namespace echelon::ECHELON_DETAIL
