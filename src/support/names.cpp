#include "support/names.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

#define ECHELON_TEXT(name) #name
#define ECHELON_SCOPE(name) ECHELON_TEXT(name) "::"

std::string without_release(std::string name) {
  name =
      replace_all(std::move(name), "echelon::" ECHELON_SCOPE(ECHELON_DETAIL), "echelon::detail::");
  name = replace_all(std::move(name), "echelon::" ECHELON_SCOPE(ECHELON_RELEASE), "echelon::");
  return replace_all(std::move(name), "echelon::jit::" ECHELON_SCOPE(ECHELON_RELEASE),
                     "echelon::jit::");
}

/// Without a compiler's word for an unnamed namespace, or the `@module` that GCC puts after a name.
std::string as_written(std::string name) {
  name = without_release(std::move(name));
  for (std::size_t at = name.find('@'); at != std::string::npos; at = name.find('@')) {
    name.erase(at, name.find_first_of(":<>,*& ", at) - at);
  }
  for (const std::string_view word : {"(anonymous namespace)", "{anonymous}", "_GLOBAL__N_"}) {
    for (std::size_t at = name.find(word); at != std::string::npos; at = name.find(word)) {
      name.erase(at, name.find("::", at) + 2 - at);
    }
  }
  return name;
}

}  // namespace

std::string demangle(const char* mangled) {
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), std::free);
  return text ? without_release(text.get()) : mangled;
}

function_name describe_symbol(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return {symbol, {}};
  std::string text = demangle(symbol.c_str());
  if (!text.ends_with(')')) return {text, {}};

  // From the end, since the name may hold brackets too.
  function_name result;
  std::size_t end = text.size() - 1;
  int depth = 0;
  for (std::size_t at = end; at-- > 0;) {
    const char c = text[at];
    if (depth == 0 && (c == ',' || c == '(')) {
      const std::size_t start = at + (c == ',' ? 2 : 1);
      if (start < end)
        result.parameters.insert(result.parameters.begin(), text.substr(start, end - start));
      end = at;
      if (c == '(') break;
    } else if (c == ')' || c == '>') {
      ++depth;
    } else if (c == '(' || c == '<') {
      --depth;
    }
  }
  text.resize(end);
  constexpr std::string_view result_type = "void ";
  result.name = text.starts_with(result_type) ? text.substr(result_type.size()) : text;
  return result;
}

std::string type_in_signature(std::string_view signature) {
  // nvcc hands the host compiler a wrapper in place of a device lambda.
  if (signature.find("dl_wrapper_t<") != std::string_view::npos) return "a device lambda";
  constexpr std::string_view marker = "T = ";
  const std::size_t start = signature.find(marker) + marker.size();
  return as_written(std::string(signature.substr(start, signature.rfind(']') - start)));
}

}  // namespace echelon::ECHELON_DETAIL
