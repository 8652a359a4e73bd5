#include "jit/build/link.hpp"

#include <algorithm>
#include <echelon/jit/error.hpp>
#include <iomanip>

#include "jit/build/format_1.hpp"
#include "jit/build/link_plan.hpp"
#include "jit/options/fields.hpp"
#include "jit/support/digest.hpp"
#include "jit/toolkit/driver_linker.hpp"
#include "jit/toolkit/nvjitlink.hpp"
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
      std::ranges::copy(
          symbols_named(name, input.facts.kernels.value_or(std::vector<std::string>())),
          std::back_inserter(symbols));
    }
    if (symbols.size() == before) symbols.push_back(name);
  }
  return symbols;
}

void require_kernels(const built_code& result, const std::vector<built_code>& inputs,
                     const jit::linker_options& options) {
  const std::vector<std::string> kernels =
      result.facts.kernels.value_or(std::vector<std::string>());
  for (const std::string& symbol : options.kernels_used) {
    if (symbols_named(symbol, kernels).empty()) {
      throw jit::link_error(
          concat(
              "kernels_used has ", std::quoted(symbol),
              ", but the link kept no such kernel. Give its symbol, or give the name to compile"),
          result.made->log);
    }
  }
  // A compressed fatbin does not show beforehand whether it is relocatable.
  const auto is_opaque = [](const built_code& input) {
    return input.type == jit::code_type::fatbin && !input.facts.has_ir;
  };
  if (kernels.empty() && std::ranges::any_of(inputs, is_opaque)) {
    throw jit::link_error(
        "the link gave no kernel. The linker leaves out a fatbin that is not "
        "relocatable: build it with nvcc -rdc=true",
        result.made->log);
  }
}

}  // namespace

built_code link_inputs(const std::vector<built_code>& inputs, jit::linker_options options) {
  if (inputs.empty()) throw error("cannot link: there are no inputs");
  options.kernels_used = lowered(options.kernels_used, inputs);
  options.variables_used = lowered(options.variables_used, inputs);
  for (std::string& name : options.variables_used) name = variable_symbol(name);
  const link_plan plan = plan_link(inputs, std::move(options));
  const bool by_driver = plan.options.linker == jit::linker::driver;
  const tool used = by_driver ? loaded_driver_linker() : loaded_nvjitlink();

  text_map names;
  for (const built_code& input : inputs)
    names.insert(input.made->lowered_names.begin(), input.made->lowered_names.end());
  const auto key_for = [&](const std::string& linker) {
    digest_builder key;
    key.add(linker).add_all(flags_for(plan.options, jit::backend::nvjitlink));
    for (const built_code& input : inputs) key.add(name_of(input.type), input.made->bytes);
    for (const auto& [name, symbol] : names) key.add(name, symbol);
    return key.finish();
  };
  const std::string why_not_cached = plan.options.no_cache == true ? "no_cache is set"
                                     : plan.options.time == true   ? "time is set"
                                                                   : "";

  const auto build = [&]() -> fresh_artifact {
    if (auto old =
            why_not_cached.empty() ? load_format_1(key_for(format_1_identity(used))) : std::nullopt)
      return {.made = std::move(*old), .is_migrated = true};
    link_job job{{}, plan.options, link_advice(inputs, plan.target)};
    // The driver's cache keeps the code without the log.
    if (!job.options.ptxas_options.empty() && used.version >= std::pair(12, 9))
      job.options.no_cache = true;
    for (const built_code& input : inputs)
      job.inputs.push_back({input.type, input.made->bytes, input_name(inputs, input),
                            input_advice(input, plan.target)});
    artifact made = by_driver ? call_driver_linker(job) : call_nvjitlink(job);
    made.lowered_names = names;
    for (const built_code& input : inputs)
      made.parameter_forms.merge(text_map(input.parameter_forms()));
    return {std::move(made), why_not_cached};
  };
  const std::string key = key_for(used.identity);
  built_code result(plan.options.ptx == true ? jit::code_type::ptx : jit::code_type::cubin,
                    serve(why_not_cached.empty() ? cache_keys{{key}, key} : cache_keys(), build),
                    plan.target, plan.settings);
  require_kernels(result, inputs, plan.options);
  return result;
}

}  // namespace echelon::ECHELON_DETAIL
