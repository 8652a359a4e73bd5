#include "jit/load/argument_check.hpp"

#include <algorithm>

#include "jit/load/numbers.hpp"
#include "jit/load/pointers.hpp"
#include "jit/source/type_names.hpp"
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
bool is_misread(const std::string& parameter, const std::string& argument, type_kind kind,
                bool is_strict) {
  for (const std::string_view own : own_prefixes) {
    if (parameter.starts_with(own) || argument.starts_with(own))
      return meaning(parameter) != meaning(argument);
  }
  if (parameter.ends_with('&')) return kind != type_kind::pointer;
  const type_kind wanted = kind_named(parameter);
  if (is_strict)
    return meaning(parameter) != meaning(argument) && (wanted != kind || kind == type_kind::other);
  if (wanted == type_kind::other || kind == type_kind::other) return false;
  // An integer may stand for a pointer, as a CUdeviceptr does.
  return wanted != kind && !(wanted == type_kind::pointer && kind == type_kind::integer);
}

std::string conversion_at(const parameter_facts& parameters, const type_description& argument,
                          size_t at) {
  return parameters.are_for_list && parameters.types.size() == parameters.sizes.size()
             ? conversion_of(host_name(argument), parameters.types[at])
             : std::string(no_conversion);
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
  if (parameters.are_for_list && !parameters.types.empty()) return "";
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
    if (conversion_at(parameters, argument, at) != no_conversion) continue;
    std::string name = host_name(argument);
    size_t size = argument.size;
    if (argument.kind == type_kind::runtime_accessor) {
      name = accessor_name(variant);
      size = sizeof(u32) * (1 + (variant & 3));
      variant >>= accessor_variant::bits;
    }
    if (const fault found = find_accessor_fault(parameters, at, name)) return found;
    const bool is_other_pointer =
        typed && points_elsewhere(parameters.types[at], name, argument.name != nullptr);
    if (is_other_pointer && parameters.are_stated && !parameters.are_for_list)
      return concat("the signature has ", name, " for parameter ", at + 1, ", which is ",
                    parameters.types[at]);
    if (size == parameters.sizes[at] && !is_other_pointer &&
        !(typed && is_misread(parameters.types[at], name, argument.kind, parameters.are_declared)))
      continue;
    return concat(at < skipped ? "the hierarchy" : concat("argument ", at + 1 - skipped), " is ",
                  readable(name), " (", size, " bytes), but the parameter is ",
                  typed ? readable(parameters.types[at]) : "another type", " (",
                  parameters.sizes[at], " bytes). Pass ",
                  typed && parameters.types[at].ends_with('&') ? "its address" : "that type",
                  is_other_pointer ? "" : way_out(parameters));
  }
  return {};
}

std::string conversions_for(const parameter_facts& parameters, type_list arguments,
                            size_t skipped) {
  std::string all;
  if (parameters.types.size() != arguments.size()) return all;
  for (size_t at = skipped; at < arguments.size(); ++at) {
    const char* const pointer = arguments[at].name;
    if (pointer == nullptr) {
      all += conversion_at(parameters, arguments[at], at);
      continue;
    }
    // The list has checked the pointer's own alignment.
    const size_t wanted = alignment_for(parameters.types[at]);
    all += wanted > alignment_for(pointer) ? aligned_to(wanted) : std::string(no_conversion);
  }
  return all.find_first_not_of(no_conversion) == std::string::npos ? "" : all;
}

}  // namespace echelon::ECHELON_DETAIL
