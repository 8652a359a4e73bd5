#include "jit/source/symbols.hpp"

#include <algorithm>

#include "jit/source/type_names.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

std::string listing(std::vector<std::string> symbols) {
  constexpr size_t most = 20;
  for (std::string& symbol : symbols)
    symbol = symbol.starts_with("_Z") ? demangle(symbol.c_str()) : symbol;
  if (symbols.size() > most) {
    symbols.resize(most);
    symbols.emplace_back("...");
  }
  return symbols.empty() ? "none" : join(symbols, "; ");
}

std::string variable_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::string name = portable_name(demangle(symbol.c_str()));
  // NVRTC puts what has internal linkage into a namespace that is named after the source.
  return name.starts_with("_INTERNAL_") ? name.substr(name.find("::") + 2) : name;
}

size_t count_variables(const image_facts& facts, const std::string& name) {
  return static_cast<size_t>(std::ranges::count(
      facts.variables, name,
      [](const variable_facts& variable) { return variable_name(variable.symbol); }));
}

const variable_facts* find_variable(const image_facts& facts, std::string_view name) {
  const auto exact = std::ranges::find(facts.variables, name, &variable_facts::symbol);
  if (exact != facts.variables.end()) return &*exact;
  const std::string wanted = without_spaces(name);
  const auto named = std::ranges::find_if(facts.variables, [&](const variable_facts& variable) {
    return without_spaces(variable_name(variable.symbol)) == wanted;
  });
  return named == facts.variables.end() ? nullptr : &*named;
}

}  // namespace echelon::ECHELON_DETAIL
