#include "jit/build/cached_nvvm.hpp"

#include "jit/options/fields.hpp"
#include "jit/source/nvvm_ir.hpp"
#include "jit/source/ptx_writes.hpp"
#include "jit/support/digest.hpp"
#include "jit/toolkit/nvvm.hpp"

namespace echelon::ECHELON_DETAIL {

served compile_or_recall_nvvm(const settled_compile& wanted, bool is_linked) {
  nvvm_job job{wanted.options.name.value_or("program.ll"), wanted.text.source, wanted.options};
  jit::program_options& options = job.options;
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
                              .add(found.nvvm.identity, job.name, job.ir,
                                   may_need_libdevice(job.ir) ? found.libdevice_digest : "")
                              .add_all(flags)
                              .finish();
  const bool is_cached = wanted.options.no_cache != true;
  served code = serve(is_cached ? cache_keys{{key}, key} : cache_keys(), [&] {
    artifact made = call_nvvm(job);
    if (wanted.type == jit::code_type::ptx)
      made.written_variables = written_variables(made.bytes, read_ptx(made.bytes).variables);
    return fresh_artifact{std::move(made), is_cached ? "" : "no_cache is set"};
  });
  code.origin = key;
  return code;
}

jit::program_options defaults_for_nvvm(const jit::program_options& defaults) {
  return {.arch = defaults.arch,
          .debug = defaults.debug,
          .device_code_optimize = defaults.device_code_optimize,
          .fma = defaults.fma,
          .ftz = defaults.ftz,
          .jump_table_density = defaults.jump_table_density,
          .lineinfo = defaults.lineinfo,
          .no_cache = defaults.no_cache,
          .prec_div = defaults.prec_div,
          .prec_sqrt = defaults.prec_sqrt};
}

}  // namespace echelon::ECHELON_DETAIL
