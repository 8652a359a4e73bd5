#include "jit/plan/link_plan.hpp"

#include <algorithm>
#include <echelon/jit/error.hpp>

#include "jit/options/parse.hpp"
#include "jit/tools/driver_linker.hpp"
#include "jit/tools/nvjitlink.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

using jit::code_type;
using input_list = std::vector<built_code>;

bool is_family_ir(const built_code& input) {
  return input.type == code_type::ltoir && input.facts.target && input.facts.target->suffix == "f";
}

/// With no GPU, the inputs settle it.
architecture default_target(const input_list& inputs) {
  if (const auto arch = checked(jit::default_options()).arch) return architecture::parse(*arch);
  // Code for `a` may use all that code for `f` may.
  const auto rank = [](const architecture& own) {
    return std::tuple(own.number, !own.suffix.empty(), own.suffix == "a");
  };
  std::optional<architecture> newest;
  for (const built_code& input : inputs) {
    const std::optional<architecture>& own = input.facts.target;
    if (own && (!newest || rank(*own) > rank(*newest))) newest = own;
  }
  try {
    architecture device = architecture::in_use();
    if (!newest || newest->number / 10 != device.number / 10 || newest->number > device.number)
      return device;
    // nvJitLink 13.0 links no cubin for sm_100 for sm_103, where it runs all the same.
    const bool is_bound =
        device.number >= 100 && std::ranges::count(inputs, code_type::cubin, &built_code::type) > 0;
    architecture target = is_bound || newest->number == device.number ? *newest : device;
    if (std::ranges::any_of(inputs, is_family_ir) && target.number == device.number)
      target.suffix = "a";
    return target;
  } catch (const cuda_error&) {
    if (!newest) throw;
    return *newest;
  }
}

void settle_linker(jit::linker_options& options, const input_list& inputs) {
  const bool is_chosen = options.linker.has_value();
  if (!is_chosen) options.linker = has_nvjitlink() ? jit::linker::nvjitlink : jit::linker::driver;
  if (options.linker != jit::linker::driver) return;
  const std::string_view tool =
      is_chosen ? "the driver's linker" : "nvJitLink is not installed, and the driver's linker";
  for (const built_code& input : inputs) {
    if (input.facts.is_only_ir) {
      throw error(concat(tool, " cannot take LTO-IR, as ", input_name(inputs, input),
                         " has. Compile it to PTX or a cubin, with relocatable_device_code"));
    }
  }
  require_driver_options(options, tool);
}

void settle_mode(jit::linker_options& options, const input_list& inputs) {
  if (std::ranges::any_of(inputs, [](const built_code& input) { return input.facts.is_only_ir; }))
    imply(options.link_time_optimization, "link_time_optimization", true,
          "LTO-IR among the inputs");
  if (options.link_time_optimization == true) return;
  // Without it no code is generated from IR, and nvJitLink would accept these to no effect.
  for (const auto& [name, is_set] :
       {std::pair("fma", options.fma.has_value()),
        {"ftz", options.ftz.has_value()},
        {"jump_table_density", options.jump_table_density.has_value()},
        {"prec_div", options.prec_div.has_value()},
        {"prec_sqrt", options.prec_sqrt.has_value()},
        {"ptx", options.ptx == true},
        {"split_compile_extended", options.split_compile_extended.has_value()}}) {
    if (is_set) {
      throw error(concat("nvJitLink cannot apply ", name,
                         " without link-time optimisation. Link LTO-IR, or leave it unset"));
    }
  }
}

/// nvJitLink makes the code of all IR under one set of options. Where the link has none of its own,
/// it gets the most exact that an input asked for.
void inherit_arithmetic(jit::linker_options& options, const input_list& inputs) {
  const auto inherit = [&](std::optional<bool>& field, bool code_settings::* setting, bool exact) {
    const bool wanted = std::ranges::any_of(inputs, [&](const built_code& input) {
                          return input.facts.has_ir && input.settings.*setting == exact;
                        }) == exact;
    if (!field && wanted != code_settings().*setting) field = wanted;
  };
  inherit(options.fma, &code_settings::fma, false);
  inherit(options.ftz, &code_settings::ftz, false);
  inherit(options.prec_div, &code_settings::prec_div, true);
  inherit(options.prec_sqrt, &code_settings::prec_sqrt, true);
}

void inherit_optimization(jit::linker_options& options, const input_list& inputs) {
  const auto is_unoptimized = [](const built_code& input) {
    return !input.settings.optimized && input.type != code_type::cubin;
  };
  if (options.optimization_level || std::ranges::none_of(inputs, is_unoptimized)) return;
  options.optimization_level = 0;
  if (options.debug != true && options.linker != jit::linker::driver)
    options.ptxas_options.insert(options.ptxas_options.begin(), "-O0");
}

/// Of the architectures in a fatbin, the one that a link for `target` takes.
std::optional<int> newest_up_to(const std::vector<int>& numbers, int target) {
  std::optional<int> newest;
  for (const int number : numbers) {
    if (number <= target && number > newest) newest = number;
  }
  return newest;
}

void require_linkable(const input_list& inputs, const built_code& input,
                      const architecture& target) {
  if (input.type == code_type::optix_ir)
    throw error(concat("cannot link ", input_name(inputs, input), ": only OptiX takes it"));
  const int number = input.facts.target.value_or(target).number;
  if (input.type == code_type::cubin &&
      (number > target.number || number / 10 != target.number / 10))
    throw jit::link_error(
        concat("cannot link ", input_name(inputs, input), input_advice(input, target)), "");
  const std::optional<int> finished = newest_up_to(input.facts.finished_for, target.number);
  if (input.facts.is_finished || (finished && *finished / 10 == target.number / 10)) {
    throw jit::link_error(
        concat("cannot link ", input_name(inputs, input),
               ": it is not relocatable, so the linker would leave it out. Compile it "
               "with relocatable_device_code, or with nvcc -rdc=true"),
        "");
  }
}

/// This holds with no worker too, where nvJitLink would only print the fault, or crash.
void require_single_definitions(const input_list& inputs) {
  std::map<std::string_view, const built_code*> defined;
  for (const built_code& input : inputs) {
    for (const std::string& symbol : input.facts.definitions) {
      const built_code& first = *defined.emplace(symbol, &input).first->second;
      if (&first == &input) continue;
      throw jit::link_error(
          concat("cannot link: ", input_name(inputs, first), " and ", input_name(inputs, input),
                 " both define ", symbol.starts_with("_Z") ? demangle(symbol.c_str()) : symbol),
          "");
    }
  }
}

std::string runtime_advice(const input_list& inputs) {
  const auto launches = [](const built_code& input) {
    return input.made->bytes.find("__cudaCDP2") != std::string::npos;
  };
  if (std::ranges::count(inputs, code_type::library, &built_code::type) > 0 ||
      std::ranges::none_of(inputs, launches))
    return "";
  return ". Code that launches kernels needs the toolkit's libcudadevrt.a among the inputs of a "
         "link";
}

std::string family_advice(const input_list& inputs, const architecture& target) {
  if (target.suffix == "a" || std::ranges::none_of(inputs, is_family_ir)) return "";
  return concat(". nvJitLink gives LTO-IR the features of a family only under a target such as sm_",
                target.number, "a. Set arch to that, or do without link-time optimisation");
}

}  // namespace

std::string input_name(const input_list& inputs, const built_code& input) {
  return concat("input ", &input - inputs.data() + 1, " (", name_of(input.type), ')');
}

std::string link_advice(const input_list& inputs, const architecture& target) {
  return runtime_advice(inputs) + family_advice(inputs, target);
}

std::string input_advice(const built_code& input, const architecture& target) {
  const std::optional<architecture>& own = input.facts.target;
  if (input.type != code_type::cubin || !own || own->number == target.number) return "";
  return concat(". A cubin for ", own->real_name(), " cannot be linked for ", target.real_name(),
                ". Set arch to the cubin's, or give PTX");
}

link_plan plan_link(const input_list& inputs, jit::linker_options options) {
  settle_linker(options, inputs);
  settle_mode(options, inputs);
  link_plan plan{
      options.arch ? architecture::parse(*options.arch) : default_target(inputs), {}, {}};
  const bool generates_code = options.link_time_optimization == true;
  if (generates_code &&
      std::ranges::any_of(inputs, [](const built_code& input) { return input.facts.has_ir; }))
    inherit_arithmetic(options, inputs);
  inherit_optimization(options, inputs);
  options.arch = plan.target.real_name();

  plan.settings.optimized = options.optimization_level != 0;
  std::optional<int>& oldest = plan.settings.written_for;
  for (const built_code& input : inputs) {
    require_linkable(inputs, input, plan.target);
    std::optional<int> own = input.settings.written_for;
    if (!own && generates_code) own = newest_up_to(input.facts.ir_for, plan.target.number);
    if (own && (!oldest || own < oldest)) oldest = own;
  }
  require_single_definitions(inputs);
  plan.options = std::move(options);
  return plan;
}

}  // namespace echelon::ECHELON_DETAIL
