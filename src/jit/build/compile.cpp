#include "jit/build/compile.hpp"

#include <echelon/error.hpp>

#include "jit/build/cached_compile.hpp"
#include "jit/build/link.hpp"
#include "jit/options/parse.hpp"
#include "jit/support/files.hpp"
#include "jit/toolkit/installation.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// What NVRTC is to make. With link-time optimisation, the linker makes the rest.
jit::code_type settle_output(jit::program_options& options, jit::code_type wanted) {
  using enum jit::code_type;
  if (wanted == fatbin || wanted == object) {
    throw error(
        concat("NVRTC makes no ", name_of(wanted), ". Ask for ptx, cubin, ltoir or optix_ir"));
  }
  const std::string cause = concat("the request for ", name_of(wanted));
  imply(options.optix_ir, "optix_ir", wanted == optix_ir, cause);
  if (wanted == optix_ir || wanted == ltoir)
    imply(options.link_time_optimization, "link_time_optimization", wanted == ltoir, cause);
  return options.link_time_optimization == true ? ltoir : wanted;
}

architecture settle_target(jit::program_options& options, const compile_request& request) {
  architecture target =
      options.arch ? architecture::parse(*options.arch) : architecture::in_use(request.stream);
  loaded_toolkit().require_support(target);
  if (target.number < request.least_architecture) {
    throw error(concat("cannot compile ", request.subject, " for ", target.name(), ": ",
                       request.least_because, " needs sm_", request.least_architecture));
  }
  // NVRTC makes no cubin for a virtual architecture, and runs no assembler to give these to.
  if (request.type == jit::code_type::cubin || !options.ptxas_options.empty())
    target.is_virtual = false;
  options.arch = target.name();
  return target;
}

void prepare_trace(const std::string& name) {
  // NVRTC would abort the process.
  const fs::path file = fs::absolute(name + ".json");
  if (access((fs::exists(file) ? file : file.parent_path()).c_str(), W_OK) != 0) {
    throw error(concat("fdevice_time_trace cannot write ", file, ": ",
                       std::generic_category().message(errno)));
  }
  // It would append to an earlier trace, and then fail to read that.
  std::error_code absent;
  fs::resize_file(file, 0, absent);
}

code_settings settings_of(const jit::program_options& options, jit::code_type type,
                          const architecture& target) {
  const bool is_fast = options.use_fast_math == true;
  return {options.fma.value_or(true),
          options.ftz.value_or(is_fast),
          options.prec_div.value_or(!is_fast),
          options.prec_sqrt.value_or(!is_fast),
          options.device_code_optimize.value_or(options.debug != true),
          type == jit::code_type::ltoir ? std::optional(target.number) : std::nullopt};
}

/// The options of a compile that a link has too, and that mean the same there.
jit::linker_options for_link(const jit::program_options& own) {
  jit::linker_options link{
      .arch = own.arch, .debug = own.debug, .lineinfo = own.lineinfo, .no_cache = own.no_cache};
  if (own.link_time_optimization != true) return link;
  link.device_stack_protector = own.device_stack_protector;
  link.fma = own.fma;
  link.ftz = own.ftz;
  link.jump_table_density = own.jump_table_density;
  link.max_register_count = own.max_register_count;
  link.prec_div = own.prec_div;
  link.prec_sqrt = own.prec_sqrt;
  link.ptxas_options = own.ptxas_options;
  link.split_compile = own.split_compile;
  return link;
}

jit::program_options options_in_force(const program_text& text) {
  jit::program_options options = with_defaults(text.options, checked(jit::default_options()));
  if (!options.standard) options.standard = "c++20";
  return options;
}

}  // namespace

int dialect_of(const program_text& text) {
  const std::string standard = options_in_force(text).standard.value_or("");
  return read_number<int>(std::string_view(standard).substr(standard.rfind('+') + 1)).value_or(20);
}

built_code compile(const program_text& text, const compile_request& request) {
  jit::program_options options = options_in_force(text);
  const jit::code_type type = settle_output(options, request.type);
  const architecture target = settle_target(options, request);
  if (options.fdevice_time_trace) prepare_trace(*options.fdevice_time_trace);
  for (std::string& directory : options.include_path) directory = fs::absolute(directory);
  if (!request.generated_needs.empty()) options.pre_include.push_back(request.generated_needs);

  built_code code(type, compile_or_recall({text, request, options, type}), target,
                  settings_of(options, type, target));
  if (type == request.type && !(request.runnable && options.relocatable_device_code == true))
    return code;

  jit::linker_options link = for_link(options);
  if (request.type == jit::code_type::ptx) link.ptx = true;
  built_code linked = link_inputs({code}, link);
  const auto both = std::make_shared<artifact>(*linked.made);
  both->log = code.made->log + both->log;
  linked.made = both;
  linked.from_cache = linked.from_cache && code.from_cache;
  if (!code.why_not_cached.empty()) linked.why_not_cached = code.why_not_cached;
  return linked;
}

}  // namespace echelon::ECHELON_DETAIL
