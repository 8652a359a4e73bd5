#include "jit/load/argument_check.hpp"

#include <algorithm>

#include "jit/source/text.hpp"
#include "jit/source/type_names.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

constexpr std::string_view hierarchy_prefix = "echelon::hierarchy_dimensions<";
constexpr std::string_view accessor_prefix = "echelon::local_accessor<";
/// The types that stand for no other of their size.
constexpr std::string_view own_prefixes[] = {hierarchy_prefix, accessor_prefix,
                                             "echelon::grid_reducer<", "echelon::grid_result<",
                                             "echelon::condition"};

type_kind kind_named(std::string_view type) {
  if (type.ends_with('*')) return type_kind::pointer;
  if (type == "float" || type == "double") return type_kind::floating;
  const auto is_integer_word = [](std::string_view word) {
    return word == "unsigned" || word == "signed" || word == "char" || word == "short" ||
           word == "int" || word == "long" || word == "bool";
  };
  return std::ranges::all_of(split(type, " "), is_integer_word) ? type_kind::integer
                                                                : type_kind::other;
}

/// What the bytes of a type mean, for which `long long` is `long`.
std::string meaning(const std::string& type) { return replace_all(type, "long long", "long"); }

/// Whether the kernel would take the argument's bytes for something else.
bool is_misread(const std::string& parameter, const std::string& argument, type_kind kind) {
  for (const std::string_view own : own_prefixes) {
    if (parameter.starts_with(own) || argument.starts_with(own))
      return meaning(parameter) != meaning(argument);
  }
  if (parameter.ends_with('&')) return kind != type_kind::pointer;
  const type_kind wanted = kind_named(parameter);
  if (wanted == type_kind::other || kind == type_kind::other) return false;
  // An integer may stand for a pointer, as a CUdeviceptr does.
  return wanted != kind && !(wanted == type_kind::pointer && kind == type_kind::integer);
}

/// The numbers that a pointer leads to, as in `int*` for `const unsigned int*` or `uint4*`. Empty
/// for bytes, `void` and structs, which may stand for anything.
std::string numbers_behind(std::string_view pointer) {
  std::string words;
  for (const std::string_view word : split(pointer.substr(0, pointer.find('[')), " *&()")) {
    if (!is_among(word, "const volatile unsigned signed")) words += word;
  }
  std::string_view name = words;
  if (name == "__half2" || name == "__nv_bfloat162") name.remove_suffix(1);
  if (const size_t count = name.find_first_of("1234");
      count != std::string_view::npos && !name.starts_with('_') &&
      is_among(name.substr(count), "1 2 3 4 4_16a 4_32a")) {
    name = name.substr(0, count);
    consume(name, "u");
  }
  if (name == "longlong") name = "long";
  const auto depth = static_cast<size_t>(
      std::ranges::count_if(pointer, [](char c) { return c == '*' || c == '&'; }));
  const bool is_number = is_among(name, "float double short int long __half __nv_bfloat16");
  return is_number && depth > 0 ? std::string(name).append(depth, '*') : "";
}

/// Whether two pointers are to numbers of another kind or width. A host that has no type for a
/// small float holds its bits in a `short`.
bool points_elsewhere(std::string_view parameter, std::string_view argument) {
  const std::string wanted = numbers_behind(parameter);
  const std::string given = numbers_behind(argument);
  const bool has_bits = wanted.starts_with("__") && given.starts_with("short");
  return !wanted.empty() && !given.empty() && wanted != given && !has_bits;
}

/// An accessor is a few numbers, which can have the size of a pointer.
fault find_accessor_fault(const parameter_facts& parameters, size_t at, const std::string& name) {
  if (!name.starts_with(accessor_prefix) || at < parameters.types.size()) return {};
  if (at < parameters.forms.size()) {
    if (parameters.forms[at] == 's') return {};
    return concat("argument ", at + 1,
                  " is an accessor, but the parameter is a pointer or a number. Declare it as a "
                  "local_accessor");
  }
  if (parameters.are_stated || parameters.sizes[at] != sizeof(void*)) return {};
  return concat("argument ", at + 1,
                " is an accessor, and this code does not show that the parameter is one and no "
                "pointer. State the kernel's signature");
}

const char* way_out(const parameter_facts& parameters) {
  if (parameters.are_for_list) return ", since those of a list do not convert";
  return parameters.are_stated ? ", and put it in the signature"
                               : ", or state the kernel's signature so that arguments convert";
}

std::string readable(const std::string& type) {
  return replace_all(type, concat(dynamic, "ul"), "dynamic");
}

}  // namespace

bool parameter_facts::starts_with_hierarchy() const {
  return !types.empty() && types.front().starts_with(hierarchy_prefix);
}

fault find_argument_fault(const parameter_facts& parameters, type_list arguments, u64 variant,
                          size_t skipped) {
  const bool typed = parameters.types.size() == parameters.sizes.size();
  if (arguments.size() != parameters.sizes.size()) {
    return concat(
        "it has ", parameters.sizes.size() - skipped, " parameters",
        skipped == 0 ? "" : " after the hierarchy",
        typed
            ? concat(" (", readable(join(std::span(parameters.types).subspan(skipped), ", ")), ')')
            : "",
        ", but got ", arguments.size() - skipped, " arguments");
  }
  for (size_t at = 0; at < arguments.size(); ++at) {
    const type_description& argument = arguments[at];
    std::string name = portable_name(demangle(argument.type->name()));
    size_t size = argument.size;
    if (argument.kind == type_kind::runtime_accessor) {
      name = accessor_name(variant);
      size = sizeof(u32) * (1 + (variant & 3));
      variant >>= accessor_variant::bits;
    }
    if (const fault found = find_accessor_fault(parameters, at, name)) return found;
    const bool is_other_pointer = typed && points_elsewhere(parameters.types[at], name);
    if (is_other_pointer && parameters.are_stated && !parameters.are_for_list)
      return concat("the signature has ", name, " for parameter ", at + 1, ", which is ",
                    parameters.types[at]);
    if (size == parameters.sizes[at] && !is_other_pointer &&
        !(typed && is_misread(parameters.types[at], name, argument.kind)))
      continue;
    return concat(at < skipped ? "the hierarchy" : concat("argument ", at + 1 - skipped), " is ",
                  readable(name), " (", size, " bytes), but the parameter is ",
                  typed ? readable(parameters.types[at]) : "another type", " (",
                  parameters.sizes[at], " bytes). Pass ",
                  typed && parameters.types[at].ends_with('&') ? "its address" : "that type",
                  is_other_pointer && !parameters.are_for_list ? "" : way_out(parameters));
  }
  return {};
}

}  // namespace echelon::ECHELON_DETAIL
