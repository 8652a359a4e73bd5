#include "jit/plan/route.hpp"

#include <algorithm>

#include "driver/driver.hpp"
#include "jit/options/parse.hpp"
#include "jit/tools/installation.hpp"
#include "jit/tools/nvjitlink.hpp"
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

[[noreturn]] void refuse_target(const architecture& target) {
  const toolkit& found = loaded_toolkit();
  throw error(concat(found.nvrtc.name, " cannot compile for ", target.name(), ". It supports sm_",
                     join(found.architectures, ", sm_")));
}

/// For a GPU that is newer than NVRTC, a cubin of its own generation runs, and else PTX.
architecture target_for(const architecture& device, const compile_request& request) {
  const toolkit& found = loaded_toolkit();
  int newest = 0;
  for (const int number : found.architectures) {
    if (number <= device.number) newest = std::max(newest, number);
  }
  const bool is_later = newest / 10 != device.number / 10;
  if (newest == 0 || (is_later && !request.runnable && request.type == jit::code_type::cubin))
    refuse_target(device);
  return {newest, "", is_later};
}

architecture settle_target(jit::program_options& options, const compile_request& request,
                           architecture target) {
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

/// `linked_for` is the target of a link that assembles the code, if that is not its own.
route route_to(const program_text& text, const compile_request& request,
               jit::program_options options, const architecture& wanted,
               const std::optional<architecture>& linked_for = {}) {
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
  const architecture target = settle_target(options, request, wanted);
  route way{options, type, target, settings_of(options, type, target)};
  if (!is_linked) return way;
  jit::linker_options& link = way.link.emplace(for_link(options, type != cubin));
  if (request.type == ptx) link.ptx = true;
  if (!linked_for) return way;
  link.arch = linked_for->name();
  // Only the driver knows a GPU that is newer than the toolkit.
  if (!loaded_toolkit().supports(linked_for->number)) link.linker = jit::linker::driver;
  return way;
}

/// A kernel for a virtual architecture, which must also run on later GPUs than its cubin does.
route portable_route(const program_text& text, const compile_request& request,
                     const jit::program_options& options, const architecture& oldest) {
  const auto is_later = [&](const architecture& device) {
    return device.number / 10 > oldest.number / 10;
  };
  const std::vector<architecture> devices = architecture::of_devices();
  if (std::ranges::none_of(devices, is_later)) {
    route way = route_to(text, request, options, oldest);
    way.serves_later_gpus = devices.empty() && !needs_link(options);
    return way;
  }
  // A driver runs the cubins of a later toolkit of its major version, but not its PTX.
  int version = 0;
  require(driver().version(&version), "read the driver's version");
  const tool& nvrtc = loaded_toolkit().nvrtc;
  const bool takes_ptx = std::pair(version / 1000, version % 1000 / 10) >= nvrtc.version;
  if (takes_ptx && !needs_link(options)) {
    compile_request as_ptx = request;
    as_ptx.type = jit::code_type::ptx;
    return route_to(text, as_ptx, options, oldest);
  }
  const architecture device = architecture::in_use(request.stream);
  if (!is_later(device)) return route_to(text, request, options, oldest);
  if (!takes_ptx && (!has_nvjitlink() || !loaded_toolkit().supports(device.number))) {
    throw error(concat(
        "cannot compile for ", oldest.name(), " to run on ", device.name(),
        ": the driver supports CUDA ", version / 1000, '.', version % 1000 / 10,
        ", so it takes no PTX of ", nvrtc.name,
        ", and no nvJitLink can assemble that. Update the driver, or set arch to the device's"));
  }
  return route_to(text, request, options, oldest, device);
}

}  // namespace

bool needs_link(const jit::program_options& options) {
  return options.link_time_optimization == true || options.relocatable_device_code == true ||
         options.max_register_count || !options.ptxas_options.empty() || options.debug == true ||
         options.lineinfo == true || options.device_code_optimize == false;
}

route find_route(const program_text& text, const compile_request& request,
                 jit::program_options options) {
  const architecture target = options.arch
                                  ? architecture::parse(*options.arch)
                                  : target_for(architecture::in_use(request.stream), request);
  if (!text.is_nvvm_ir && !loaded_toolkit().supports(target.number)) refuse_target(target);
  if (request.runnable && target.is_virtual && target.suffix.empty())
    return portable_route(text, request, options, target);
  return route_to(text, request, std::move(options), target);
}

}  // namespace echelon::ECHELON_DETAIL
