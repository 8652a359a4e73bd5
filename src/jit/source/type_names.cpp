#include "jit/source/type_names.hpp"

#include <algorithm>
#include <echelon/error.hpp>
#include <echelon/jit/template_argument.hpp>
#include <iomanip>
#include <limits>

#include "jit/source/text.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

std::string source_name(const std::type_info& type) {
  if (type == typeid(untyped_bytes))
    throw error(
        "a specialisation is compiled for the types of its arguments, so it takes none from "
        "push_back_bytes");
  const std::string name = portable_name(demangle(type.name()));
  // A lambda or an unnamed struct, as GCC and clang print them, or a type inside a function.
  if (name.find_first_of("{$'") != std::string::npos || name.find(")::") != std::string::npos ||
      name.find(" const::") != std::string::npos || name.find("main::") == 0 ||
      name.find("<main::") != std::string::npos) {
    throw error(concat("the type ", name,
                       " has no name that a source could use. Declare it at namespace scope, in a "
                       "header that the host and the source share"));
  }
  return name;
}

}  // namespace

std::string portable_name(std::string demangled) {
  demangled = replace_all(std::move(demangled), "(anonymous namespace)::", "");
  for (const std::string_view library : {"cuda::std::__", "cuda::__"}) {
    for (size_t at = 0; (at = demangled.find(library, at)) != std::string::npos;
         at += library.size() - 2) {
      const size_t version = at + library.size();
      const size_t end = demangled.find_first_not_of("0123456789", version);
      if (end != version && end != std::string::npos && demangled.compare(end, 2, "::") == 0)
        demangled.erase(version - 2, end - version + 4);
    }
  }
  return demangled;
}

std::string host_name(const type_description& described) {
  return described.name != nullptr ? described.name
                                   : portable_name(demangle(described.type->name()));
}

type_list with_own_address(type_list types) {
  auto* kept = new type_description[types.size() + 1]{};
  std::ranges::copy(types, kept);
  return {kept, types.size()};
}

const std::string* with_own_address(const std::string& text) { return new std::string(text); }

std::string pointee_name(const std::type_info& pointer) {
  std::string name = source_name(pointer);
  // The star of a pointer to an array or a function is not at the end.
  if (!name.ends_with('*')) return replace_all(std::move(name), "(*)", "");
  name.pop_back();
  return name;
}

std::string with_source_integers(std::string_view type) {
  std::string result;
  while (!type.empty()) {
    const auto length =
        static_cast<size_t>(std::ranges::find_if_not(type, is_word_character) - type.begin());
    const std::string_view word = type.substr(0, std::max<size_t>(length, 1));
    type.remove_prefix(word.size());
    result += word;
    if (word == "long" && !type.starts_with(" double")) {
      consume(type, " long");
      result += " long";
    }
  }
  return result;
}

std::vector<std::string> type_names(type_list types, u64 variant) {
  std::vector<std::string> names;
  for (const type_description& described : types) {
    if (described.kind == type_kind::runtime_accessor) {
      names.push_back(accessor_name(variant));
      variant >>= accessor_variant::bits;
    } else if (described.name != nullptr) {
      names.emplace_back(described.name);
    } else if (described.reference) {
      names.push_back(source_name(*described.type));
      names.back()[names.back().rfind('*')] = '&';
    } else {
      names.push_back(source_name(*described.type));
    }
  }
  return names;
}

std::string layout_checks(type_list types, bool after_hierarchy, bool by_header) {
  std::string code;
  size_t position = 0;
  for (const type_description& described : types.subspan(after_hierarchy ? 1 : 0)) {
    ++position;
    const type_layout& host = described.layout;
    if (host.size == 0 || !(described.subject_is_class || after_hierarchy)) continue;
    const std::string name = pointee_name(*described.subject);
    const std::string message =
        concat("echelon: host and device disagree on the layout of ", name, ", in argument ",
               position, ". The host has ", host.size, " bytes aligned to ", host.alignment,
               ". Give both one definition");
    const std::string subject = concat("echelon_subject_", position);
    const std::string test = by_header
                                 ? concat("echelon::detail::has_layout<", subject, ">({", host.size,
                                          ", ", host.alignment, ", ", host.members, "ull})")
                                 : concat("sizeof(", subject, ") == ", host.size, " && alignof(",
                                          subject, ") == ", host.alignment);
    code +=
        concat("#line 1 \"<the type of argument ", position, ", which the source must declare>\"\n",
               "using ", subject, " = ", name, ";\n#line 1 \"<argument ", position, ">\"\n",
               "static_assert(", test, ",\n", std::quoted(message), ");\n");
  }
  return code;
}

std::string type_check(const std::string& text, size_t position) {
  return concat("#line 1 \"<template argument ", position,
                ", from type_named, which must be a type>\"\n", "using echelon_named_", position,
                " = ", text, ";\n");
}

std::string signature_matcher(const std::vector<std::string>& types) {
  const std::string list = join(types, ", ");
  if (std::ranges::count(split(list, " ,*&<>()[]"), "long") == 0) return "";
  return concat(R"(
template <class T> struct echelon_as { using type = T; };
template <class T> using echelon_as_t = typename echelon_as<T>::type;
template <> struct echelon_as<long long> { using type = long; };
template <> struct echelon_as<unsigned long long> { using type = unsigned long; };
template <class T> struct echelon_as<const T> { using type = const echelon_as_t<T>; };
template <class T> struct echelon_as<T*> { using type = echelon_as_t<T>*; };
template <class T> struct echelon_as<T&> { using type = echelon_as_t<T>&; };
template <template <class, size_t...> class, class, size_t...> struct echelon_shaped;
template <template <class, size_t...> class Of, class T, size_t N, size_t... More>
struct echelon_as<Of<T, N, More...>> {
  using type = echelon_shaped<Of, echelon_as_t<T>, N, More...>;
};
template <class... P> struct echelon_as<void(P...)> { using type = void(echelon_as_t<P>...); };
template <class F, class A, class B> struct echelon_if_same {};
template <class F, class A> struct echelon_if_same<F, A, A> { using type = F*; };
using echelon_stated = void()",
                list, R"();
__device__ echelon_stated* echelon_match(echelon_stated*);
template <class F>
__device__ typename echelon_if_same<F, echelon_as_t<F>, echelon_as_t<echelon_stated>>::type
echelon_match(F*);
)");
}

std::string constant_text(const std::string& type, given_size value) {
  if (type == "bool") return value.bits != 0 ? "true" : "false";
  // The most negative value has no literal.
  const std::string number =
      value.negative ? concat("-", ~value.bits, "ll - 1") : concat(value.bits, "ull");
  const auto small = static_cast<int>(value.bits);
  return type == "int" && small != std::numeric_limits<int>::min()
             ? concat(small)
             : concat("static_cast<", type, ">(", number, ')');
}

}  // namespace echelon::ECHELON_DETAIL
