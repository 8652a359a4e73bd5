#include "jit/plan/resolve.hpp"

#include <algorithm>

#include "jit/options/parse.hpp"
#include "jit/plan/route.hpp"
#include "jit/plan/steps.hpp"
#include "jit/tools/nvjitlink.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// Those of the process's `defaults` that mean something for NVVM IR.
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

jit::program_options including(jit::program_options options, const std::string& header) {
  if (!header.empty()) options.pre_include.push_back(header);
  return options;
}

/// Generated code brings headers of echelon's, which change nothing of the program's own.
code_origin origin_of(route way, const compile_request& request, const cpp_sources* sources) {
  if (sources != nullptr && !sources->taken.why_incomplete.empty()) return {};
  way.options.arch = way.target.real_name();
  // In any order.
  bytes_hash files{};
  for (std::size_t at = 0; sources != nullptr && at < sources->taken.files.size(); ++at) {
    const source_file& file = sources->taken.files[at];
    if (file.from != source_file::origin::disk) continue;
    const std::array both{hash_of_bytes(file.name), file.hash};
    const bytes_hash one = hash_of_bytes({reinterpret_cast<const char*>(both.data()), sizeof both});
    files = {files[0] + one[0], files[1] + one[1]};
  }
  digest_builder all;
  all.add_all(flags_for(way.options, jit::backend::nvrtc))
      .add(std::to_string(files[0]), std::to_string(files[1]));
  return {all.finish(), request.is_shape ? digest(request.generated) : ""};
}

}  // namespace

jit::program_options options_in_force(const program_text& text) {
  const jit::program_options defaults = checked(jit::default_options());
  jit::program_options options =
      with_defaults(text.options, text.is_nvvm_ir ? defaults_for_nvvm(defaults) : defaults);
  if (!options.standard && !text.is_nvvm_ir) options.standard = "c++20";
  for (std::string& directory : options.include_path) directory = fs::absolute(directory);
  return options;
}

int dialect_of(const jit::program_options& options) {
  const std::string standard = options.standard.value_or("");
  return read_number<int>(std::string_view(standard).substr(standard.rfind('+') + 1)).value_or(20);
}

program_moment take_moment(const std::shared_ptr<const program_text>& text,
                           const std::string& generated_needs, bool may_borrow) {
  const call_settings settings;
  program_moment now{text, options_in_force(*text), settings.directory, nullptr};
  if (!text->is_nvvm_ir)
    now.sources = take_sources(text, including(now.options, generated_needs), settings, may_borrow);
  return now;
}

job resolve(const program_moment& program, const compile_request& request) {
  const std::shared_ptr<const cpp_sources>& sources = program.sources;
  const call_settings settings{program.directory};
  const route way = find_route(*program.text, request, program.options);
  jit::program_options options = including(way.options, request.generated_needs);
  const auto step_for = [&](jit::code_type type) {
    if (!sources)
      return nvvm_step({options.name.value_or("program.ll"), program.text->source, options},
                       way.link.has_value());
    return cpp_step({sources, options, type, request.expressions, request.generated,
                     request.subject.empty() ? sources->name() : request.subject, request.is_shape,
                     request.released_expression});
  };

  job work{settings,        step_for(way.type),
           way.type,        way.target,
           way.how,         origin_of(way, request, sources.get()),
           way.link,        {},
           request.runnable};
  digest_builder key;
  key.add(work.first.keys.exact(), work.origin.sources, request.runnable ? "runnable" : "",
          settings.cache.enabled ? settings.cache.directory.native() : "");
  if (way.link) {
    key.add_all(flags_for(*way.link, jit::backend::nvjitlink));
    // To find a tool takes the loader's lock, which `dlclose` holds while it waits for a job.
    has_nvjitlink();
  }
  work.key = key.finish();
  if (way.serves_later_gpus) {
    options.arch = way.target.virtual_name();
    work.for_later_gpus = step_for(jit::code_type::ptx);
  }
  return work;
}

step plain_step(const job& work) {
  const auto plainly = [](auto wanted) {
    jit::program_options& options = wanted.options;
    options.link_time_optimization = options.gen_opt_lto = options.debug =
        options.device_code_optimize = std::nullopt;
    return wanted;
  };
  if (const auto* const ir = std::get_if<nvvm_job>(&work.first.work))
    return nvvm_step(plainly(*ir), true);
  cpp_compile wanted = plainly(std::get<cpp_compile>(work.first.work));
  // The source may write only under this macro.
  if (std::get<cpp_compile>(work.first.work).options.debug == true)
    wanted.options.define_macro.emplace_back("__CUDACC_DEBUG__");
  wanted.type = jit::code_type::ptx;
  return cpp_step(std::move(wanted));
}

}  // namespace echelon::ECHELON_DETAIL
