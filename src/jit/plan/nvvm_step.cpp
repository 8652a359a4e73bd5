#include "jit/options/fields.hpp"
#include "jit/plan/steps.hpp"
#include "jit/source/nvvm_ir.hpp"

namespace echelon::ECHELON_DETAIL {

step nvvm_step(nvvm_job wanted, bool is_linked) {
  jit::program_options& options = wanted.options;
  const std::string why = options.no_cache == true ? "no_cache is set" : "";
  // Its code is always relocatable, and has the line numbers that the IR has.
  options.no_cache = options.relocatable_device_code = options.lineinfo = std::nullopt;
  if (is_linked) {
    options.max_register_count.reset();
    options.ptxas_options.clear();
  }
  // libNVVM supports no other level with debug information.
  if (options.debug == true && !options.device_code_optimize) options.device_code_optimize = false;
  const std::vector<std::string> flags = flags_for(options, jit::backend::nvvm);

  const nvvm_toolkit& found = loaded_nvvm();
  const std::string key = digest_builder()
                              .add(found.nvvm.identity, wanted.name, wanted.ir,
                                   may_need_libdevice(wanted.ir) ? found.libdevice_digest : "")
                              .add_all(flags)
                              .finish();
  return {std::move(wanted), {{key}, key}, why};
}

}  // namespace echelon::ECHELON_DETAIL
