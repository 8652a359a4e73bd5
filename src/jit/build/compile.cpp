#include "jit/build/compile.hpp"

#include <algorithm>
#include <echelon/error.hpp>

#include "jit/build/cached_nvvm.hpp"
#include "jit/build/link.hpp"
#include "jit/options/parse.hpp"
#include "jit/support/files.hpp"
#include "jit/toolkit/installation.hpp"
#include "jit/toolkit/nvjitlink.hpp"
#include "jit/toolkit/nvvm.hpp"
#include "support/restoring.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// What the compiler is to make. With link-time optimisation, the linker makes the rest.
jit::code_type settle_output(jit::program_options& options, jit::code_type wanted) {
  using enum jit::code_type;
  if (wanted == fatbin || wanted == object || wanted == library) {
    throw error(
        concat("a compile makes no ", name_of(wanted), ". Ask for ptx, cubin, ltoir or optix_ir"));
  }
  const std::string cause = concat("the request for ", name_of(wanted));
  imply(options.optix_ir, "optix_ir", wanted == optix_ir, cause);
  if (wanted == optix_ir || wanted == ltoir)
    imply(options.link_time_optimization, "link_time_optimization", wanted == ltoir, cause);
  return options.link_time_optimization == true ? ltoir : wanted;
}

architecture device_of(const compile_request& request) {
  return request.device ? *request.device : architecture::in_use(request.stream);
}

architecture settle_target(jit::program_options& options, const compile_request& request,
                           bool by_nvrtc) {
  architecture target = options.arch ? architecture::parse(*options.arch) : device_of(request);
  if (by_nvrtc) loaded_toolkit().require_support(target);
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
  const fs::path file = working_directory() / (name + ".json");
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

/// The options of a compile that a link has too, and that mean the same there. It `assembles` if it
/// gets PTX or LTO-IR.
jit::linker_options for_link(const jit::program_options& own, bool assembles) {
  jit::linker_options link{
      .arch = own.arch, .debug = own.debug, .lineinfo = own.lineinfo, .no_cache = own.no_cache};
  if (!assembles) return link;
  link.max_register_count = own.max_register_count;
  link.ptxas_options = own.ptxas_options;
  if (own.link_time_optimization != true) return link;
  link.device_stack_protector = own.device_stack_protector;
  link.fma = own.fma;
  link.ftz = own.ftz;
  link.jump_table_density = own.jump_table_density;
  link.prec_div = own.prec_div;
  link.prec_sqrt = own.prec_sqrt;
  link.split_compile = own.split_compile;
  return link;
}

jit::program_options options_in_force(const program_text& text) {
  const jit::program_options defaults = checked(jit::default_options());
  jit::program_options options =
      with_defaults(text.options, text.is_nvvm_ir ? defaults_for_nvvm(defaults) : defaults);
  if (!options.standard && !text.is_nvvm_ir) options.standard = "c++20";
  for (std::string& directory : options.include_path) directory = fs::absolute(directory);
  return options;
}

/// `linked_for` is the target of a link that assembles the code, if that is not its own.
built_code build(const program_text& text, const compile_request& request,
                 jit::program_options options, const std::optional<architecture>& linked_for = {}) {
  using enum jit::code_type;
  jit::code_type type = settle_output(options, request.type);
  if (type == cubin && text.is_nvvm_ir && !request.runnable &&
      options.relocatable_device_code == true) {
    throw error(
        "NVVM IR gives no cubin with relocatable_device_code, since libNVVM has no assembler. To "
        "link it, compile it to ptx or ltoir");
  }
  if (type == cubin && (text.is_nvvm_ir || linked_for)) type = ptx;
  const bool is_linked =
      type != request.type || (request.runnable && options.relocatable_device_code == true);
  const architecture target = settle_target(options, request, !text.is_nvvm_ir);
  if (options.fdevice_time_trace) prepare_trace(*options.fdevice_time_trace);
  if (!request.generated_needs.empty()) options.pre_include.push_back(request.generated_needs);

  const settled_compile wanted{text, request, options, type};
  built_code code(
      type, text.is_nvvm_ir ? compile_or_recall_nvvm(wanted, is_linked) : compile_or_recall(wanted),
      target, settings_of(options, type, target));
  code.compiled_for = target.number;
  if (!is_linked) return code;

  jit::linker_options link = for_link(options, type != cubin);
  if (linked_for) link.arch = linked_for->name();
  if (request.type == ptx) link.ptx = true;
  built_code linked = link_inputs({code}, link);
  const auto both = std::make_shared<artifact>(*linked.made);
  both->log = code.made->log + both->log;
  both->written_variables = code.made->written_variables;
  linked.made = both;
  linked.origin = code.origin;
  linked.compiled_for = target.number;
  linked.from_cache = linked.from_cache && code.from_cache;
  if (!code.why_not_cached.empty()) linked.why_not_cached = code.why_not_cached;
  return linked;
}

/// Whether the options ask more than the driver does when it loads PTX.
bool needs_link(const jit::program_options& options) {
  return options.link_time_optimization == true || options.relocatable_device_code == true ||
         options.max_register_count || !options.ptxas_options.empty() || options.debug == true ||
         options.lineinfo == true || options.device_code_optimize == false;
}

/// A kernel for a virtual architecture, which must also run on later GPUs than its cubin does.
built_code build_portable(const program_text& text, const compile_request& request,
                          const jit::program_options& options, int oldest) {
  const auto is_later = [&](const architecture& device) {
    return device.number / 10 > oldest / 10;
  };
  const std::vector<architecture> devices = architecture::of_devices();
  compile_request as_ptx = request;
  as_ptx.type = jit::code_type::ptx;
  // The cache may be shipped to such a GPU.
  if (devices.empty() && !needs_link(options)) build(text, as_ptx, options);
  if (std::ranges::none_of(devices, is_later)) return build(text, request, options);
  if (!needs_link(options)) return build(text, as_ptx, options);
  const architecture device = device_of(request);
  return build(text, request, options, is_later(device) ? std::optional(device) : std::nullopt);
}

}  // namespace

int dialect_of(const program_text& text) {
  const std::string standard = options_in_force(text).standard.value_or("");
  return read_number<int>(std::string_view(standard).substr(standard.rfind('+') + 1)).value_or(20);
}

compile_request pinned(const program_text& text, compile_request request) {
  const jit::program_options& options = request.options.emplace(options_in_force(text));
  const bool is_virtual = options.arch && architecture::parse(*options.arch).is_virtual;
  if (!options.arch || (request.runnable && is_virtual && !architecture::of_devices().empty()))
    request.device = architecture::in_use(request.stream);
  // To find a tool takes the loader's lock, which `dlclose` holds while it waits for a compile.
  loaded_toolkit();
  if (text.is_nvvm_ir) loaded_nvvm();
  if (text.is_nvvm_ir || is_virtual || options.relocatable_device_code == true ||
      options.link_time_optimization == true)
    has_nvjitlink();
  request.settings = {working_directory(), jit::get_cache_options()};
  return request;
}

built_code compile(const program_text& text, const compile_request& request) {
  const restoring settings(pinned_settings(), request.settings ? &*request.settings : nullptr);
  const jit::program_options options = request.options ? *request.options : options_in_force(text);
  if (request.runnable && options.arch) {
    const architecture target = architecture::parse(*options.arch);
    if (target.is_virtual && target.suffix.empty())
      return build_portable(text, request, options, target.number);
  }
  return build(text, request, options);
}

}  // namespace echelon::ECHELON_DETAIL
