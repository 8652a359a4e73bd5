#include <algorithm>
#include <echelon/jit/error.hpp>
#include <iomanip>

#include "jit/options/fields.hpp"
#include "jit/plan/link_plan.hpp"
#include "jit/plan/resolve.hpp"
#include "jit/plan/steps.hpp"
#include "jit/support/digest.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// The symbol of `a::b` or `&b`, since LTO-IR does not show its variables. Other text stays.
std::string variable_symbol(const std::string& name) {
  const std::vector<std::string_view> parts = split(name, "&: ");
  if (parts.empty() || !std::ranges::all_of(parts, is_identifier)) return name;
  if (parts.size() == 1) return std::string(parts.front());
  std::string symbol = "_ZN";
  for (const std::string_view part : parts) symbol += concat(part.size(), part);
  return symbol + 'E';
}

/// nvJitLink takes only symbols, and drops without a word whatever a name was meant to keep.
std::vector<std::string> lowered(const std::vector<std::string>& names,
                                 const std::vector<built_code>& inputs) {
  std::vector<std::string> symbols;
  for (const std::string& name : names) {
    const size_t before = symbols.size();
    for (const built_code& input : inputs) {
      const text_map& known = input.made->lowered_names;
      for (const std::string& given : {name, '&' + name}) {
        if (known.contains(given)) symbols.push_back(known.at(given));
      }
      std::ranges::copy(symbols_named(name, input.kernels()), std::back_inserter(symbols));
    }
    if (symbols.size() == before) symbols.push_back(name);
  }
  return symbols;
}

}  // namespace

void require_kernels(const built_code& result, const link_job& link) {
  const std::span<const std::string> kernels = result.kernels();
  for (const std::string& symbol : link.options.kernels_used) {
    if (symbols_named(symbol, kernels).empty()) {
      throw jit::link_error(
          concat(
              "kernels_used has ", std::quoted(symbol),
              ", but the link kept no such kernel. Give its symbol, or give the name to compile"),
          result.made->log);
    }
  }
  if (kernels.empty() && link.has_opaque_input) {
    throw jit::link_error(
        "the link gave no kernel. The linker leaves out a fatbin that is not "
        "relocatable: build it with nvcc -rdc=true",
        result.made->log);
  }
}

std::string link_key(const link_job& link, const std::string& identity) {
  digest_builder key;
  key.add(identity).add_all(flags_for(link.options, jit::backend::nvjitlink));
  text_map names;
  for (const link_job::input& input : link.inputs) {
    key.add(name_of(input.type), input.code->bytes);
    names.insert(input.code->lowered_names.begin(), input.code->lowered_names.end());
  }
  for (const auto& [name, symbol] : names) key.add(name, symbol);
  return key.finish();
}

job resolve_link(const std::vector<built_code>& inputs, jit::linker_options options,
                 const call_settings& settings) {
  if (inputs.empty()) throw error("cannot link: there are no inputs");
  options.kernels_used = lowered(options.kernels_used, inputs);
  options.variables_used = lowered(options.variables_used, inputs);
  for (std::string& name : options.variables_used) name = variable_symbol(name);
  const link_plan plan = plan_link(inputs, std::move(options));

  link_job link{{}, plan.options, link_advice(inputs, plan.target), false};
  for (const built_code& input : inputs) {
    link.inputs.push_back({input.type, input.made, input.parameter_forms(),
                           input_name(inputs, input), input_advice(input, plan.target)});
    link.has_opaque_input |= input.type == jit::code_type::fatbin && !input.facts.has_ir;
  }
  const std::string key = link_key(link, linker_for(plan.options).identity);
  const std::string why = plan.options.no_cache == true ? "no_cache is set"
                          : plan.options.time == true   ? "time is set"
                                                        : "";
  return {.settings = settings,
          .first = {std::move(link), {{key}, key}, why},
          .type = plan.options.ptx == true ? jit::code_type::ptx : jit::code_type::cubin,
          .target = plan.target,
          .how = plan.settings,
          .key = key + settings.cache.directory.native()};
}

}  // namespace echelon::ECHELON_DETAIL
