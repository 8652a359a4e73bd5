#include "jit/source/entry_point.hpp"

#include <algorithm>
#include <echelon/error.hpp>
#include <iomanip>

#include "jit/source/type_names.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// Puts the real extents into the host's `static_placeholder` for `Level`.
template <class Level>
std::string with_static_level(std::string hierarchy, coordinates<u32> extents) {
  const std::string level = concat("echelon::level_dimensions<", pointee_name(typeid(Level*)),
                                   ", cuda::std::extents<unsigned int, ");
  return replace_all(std::move(hierarchy), level + "1ul, 1ul, 1ul>",
                     concat(level, extents.x, ", ", extents.y, ", ", extents.z, '>'));
}

/// A table would follow the hierarchy at an odd offset, where it cannot be read in wide loads. The
/// largest get no padding, for which there may be no room.
std::string parameter_alignment(const type_description& type) {
  const bool is_table = type.kind == type_kind::other && type.size >= 128 && type.size <= 16384;
  return is_table && type.layout.alignment < 16 ? " __attribute__((aligned(16)))" : "";
}

/// The host's `long` is its `int64_t` and its `ptrdiff_t`, which under NVRTC are two types. An
/// argument has the first if the functor takes all so, or this one so beside any other such
/// pointers. Gives code that `names` then refer to.
std::string choose_integers(std::vector<std::string>& names) {
  const std::vector<std::string> given = names;
  std::vector<std::string> fixed = names;
  std::transform(given.begin() + 1, given.end(), fixed.begin() + 1, with_source_integers);
  const auto takes = [](const std::vector<std::string>& types) {
    return concat("echelon::detail::call_of<F, ", join(types, ", "), ">::is_possible()");
  };
  std::string code;
  for (size_t at = 1; at < names.size(); ++at) {
    if (fixed[at] == given[at]) continue;
    std::vector<std::string> alone = given;
    for (size_t other = 1; other < names.size(); ++other) {
      if (fixed[other] != given[other] && given[other].ends_with('*'))
        alone[other] = "echelon::detail::any_argument";
    }
    alone[at] = fixed[at];
    code += concat("template <class F> concept echelon_fixed_", at, " = ", takes(fixed), " || ",
                   takes(alone), ";\n");
    names[at] = concat("::cuda::std::conditional_t<echelon_fixed_", at, "<echelon_functor>, ",
                       fixed[at], ", ", given[at], '>');
  }
  return code;
}

}  // namespace

std::string kernel_name(std::string_view functor) {
  return concat(split(functor.substr(0, functor.find('<')), ":").back(), "_specialized");
}

std::string entry_point(const std::string& functor, const specialization_key& key,
                        size_t type_count) {
  const type_list types(key.types, type_count);
  std::vector<std::string> names = type_names(types, key.variant);
  names[0] = with_static_level<cluster_level>(with_static_level<block_level>(names[0], key.block),
                                              key.cluster);

  std::string code = generated_start + layout_checks(types, true, true) + "#line 1 \"<echelon>\"\n";
  code += concat("using echelon_functor = decltype(::", functor, "{});\n");
  code += choose_integers(names);
  std::vector<std::string> parameters;
  std::string arguments;
  for (size_t at = 0; at < names.size(); ++at) {
    code += concat("using echelon_type_", at, " = ", names[at], ";\n");
    code += concat("using echelon_parameter_", at, parameter_alignment(types[at]),
                   " = echelon::detail::parameter_for<echelon_functor, echelon_type_", at, ">;\n");
    parameters.push_back(
        concat(at > 0 && types[at].kind == type_kind::other ? "ECHELON_PARAMETER " : "",
               "echelon_parameter_", at, " echelon_", at));
    if (at > 0)
      arguments +=
          concat(", echelon::detail::argument_in<echelon_type_", at, ">(echelon_", at, ')');
  }
  return concat(
      code, "static_assert(echelon::detail::has_layout<echelon_type_0>({", types[0].size, ", ",
      types[0].layout.alignment,
      ", 0}), \"echelon: host and device disagree on the layout of the hierarchy\");\n",
      "extern \"C\" __global__ void ",
      "__launch_bounds__(echelon::detail::thread_bound<echelon_type_0>,\n",
      "  (echelon::detail::block_bound<echelon_functor,\n",
      "    echelon::detail::thread_bound<echelon_type_0> != 0>()))\n", kernel_name(functor), '(',
      join(parameters, ", "), ") {\n", "  echelon_functor echelon_callable{};\n",
      "  echelon::detail::run_callable(echelon_0, echelon_callable", arguments, ");\n}\n");
}

functor_needs needs_among(std::span<const std::string> kernels) {
  functor_needs needs;
  for (std::string_view symbol : kernels) {
    if (!consume(symbol, "_Z21echelon_functor_needsILy")) continue;
    // As in `64EJLi2ELi1EEEvv`.
    const std::vector<std::string_view> numbers = split(symbol, "EJLiv");
    needs.storage_bytes = read_number<u64>(numbers.at(0)).value_or(0);
    for (const std::string_view role : std::span(numbers).subspan(1))
      needs.roles += read_number<char>(role).value_or(1);
  }
  return needs;
}

functor_text functor_of(std::string_view name, template_arguments values) {
  std::string_view path = trim(name);
  consume(path, "::");
  const std::vector<std::string_view> parts = split(path, ":");
  if (parts.empty() || join(parts, "::") != path || !std::ranges::all_of(parts, is_identifier)) {
    throw error(concat("cannot specialize ", std::quoted(name),
                       ": the name must be identifiers joined by ::, as in filters::blur. Give "
                       "template arguments after it"));
  }
  std::vector<std::string> texts;
  std::string checks;
  for (const jit::template_argument& value : values) {
    texts.push_back(argument_access::text_of(value));
    if (argument_access::is_users(value)) checks += type_check(texts.back(), texts.size());
  }
  return {concat(path, texts.empty() ? "" : concat('<', join(texts, ", "), '>')), checks};
}

}  // namespace echelon::ECHELON_DETAIL
