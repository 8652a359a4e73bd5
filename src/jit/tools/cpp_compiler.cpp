#include "jit/tools/cpp_compiler.hpp"

#include <algorithm>
#include <array>

#include "jit/options/fields.hpp"
#include "jit/source/text.hpp"
#include "jit/tools/constants.hpp"
#include "jit/tools/installation.hpp"
#include "jit/tools/nvrtc_failure.hpp"
#include "jit/tools/precompiled.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// CCCL includes <cuda_fp16.h> and its like unasked. A use of them needs one of these words, since
/// each of their other functions is ambiguous unless an argument has one of their types.
bool may_use_small_floats(const cpp_compile& wanted) {
  const auto is_named = [&](std::string_view word) {
    return wanted.uses(word) || code_has(wanted.generated, word, "");
  };
  return wanted.sources->taken.user_includes_toolkit ||
         std::ranges::any_of(
             std::array{"half", "bfloat", "__nv_", "__NV_", "FP16", "BF16", "__CUDA_FP", "CCCL_"},
             is_named);
}

/// Compiles that have the same one differ only after their includes.
std::string header_key(const cpp_sources& sources, const jit::program_options& options) {
  digest_builder key;
  key.add(sources.taken.key, sources.taken.toolkit_key).add_all(sources.names);
  // A header that was made while the files were disturbed is not met again.
  for (const source_file& file : sources.taken.files) key.add(file.stamp.text());
  return key.add_all(flags_for(options, jit::backend::nvrtc)).finish();
}

/// Only a whole program shows what nothing uses. Line information refers to the source that NVRTC
/// was given, and the other options are about the one call.
bool can_drop_constants(const cpp_compile& wanted) {
  const jit::program_options& options = wanted.options;
  return wanted.type == jit::code_type::cubin && !wanted.sources->taken.toolkit_key.empty() &&
         options.relocatable_device_code != true && options.extensible_whole_program != true &&
         !has_line_information(options) && !stays_in_program(options) &&
         !options.fdevice_time_trace && options.fdevice_syntax_only != true &&
         options.extra_flags.empty();
}

nvrtc_call call_for(const cpp_compile& wanted) {
  const cpp_sources& sources = *wanted.sources;
  nvrtc_call call{seal(sources.taken, {sources.names.begin(), sources.names.end()}),
                  wanted.options,
                  wanted.expressions,
                  wanted.type,
                  "",
                  can_drop_constants(wanted)};
  call.text.source += wanted.generated;
  if (call.options.fdevice_time_trace) {
    // A few names from #line corrupt the trace, and NVRTC with it.
    blank_line_names(call.text.source);
    for (auto& header : call.text.headers) blank_line_names(header.second);
  }
  call.options.pre_include = call.text.pre_includes;
  // Unlike nvcc, NVRTC would take a generic lambda or a constexpr function for the host's.
  call.options.device_as_default_execution_space =
      wanted.options.device_as_default_execution_space.value_or(true);
  std::vector<std::string>& path = call.options.include_path;
  if (sources.taken.why_incomplete.empty()) path.clear();
  std::ranges::copy(loaded_toolkit().headers.directories, std::back_inserter(path));
  // CCCL unrolls its lists of types by macros, on which NVRTC spends most of a small compile.
  // Longer lists take a few more steps.
  if (!wanted.uses("_CCCL_META_UNROLL_LIMIT"))
    call.options.define_macro.emplace_back("_CCCL_META_UNROLL_LIMIT=4");
  if (!wanted.precompiles) return call;

  // NVRTC goes over all that is precompiled for each shape, and these are a tenth of that time.
  if (!may_use_small_floats(wanted))
    call.options.define_macro.emplace_back("CCCL_DISABLE_FP16_SUPPORT");
  call.header_key = header_key(sources, call.options);
  return call;
}

/// A constant's address may go anywhere, and a constant has an initialiser.
void clear_constants(compile_outcome& outcome, nvrtc_call call, const run_site& site) {
  if (!outcome.made.written_variables) return;
  std::vector<std::string>& written = *outcome.made.written_variables;
  std::vector<std::string> doubtful;
  for (const variable_facts& variable : outcome.variables) {
    if (variable.has_initializer && std::ranges::count(written, variable.symbol) > 0)
      doubtful.push_back(variable.symbol);
  }
  for (const std::string& symbol : find_constants(std::move(call), doubtful, site))
    std::erase(written, symbol);
}

void prepare_trace(const fs::path& file) {
  // NVRTC would abort the process.
  if (access((fs::exists(file) ? file : file.parent_path()).c_str(), W_OK) != 0) {
    throw error(concat("fdevice_time_trace cannot write ", file, ": ",
                       std::generic_category().message(errno)));
  }
  // It would append to an earlier trace, and then fail to read that.
  std::error_code absent;
  fs::resize_file(file, 0, absent);
}

}  // namespace

artifact run_tool(const cpp_compile& wanted, const run_site& site) try {
  if (const auto& trace = wanted.options.fdevice_time_trace)
    prepare_trace(site.directory / (*trace + ".json"));
  nvrtc_call call = call_for(wanted);
  compile_outcome outcome = call_with_header(call, site);
  require_code(outcome, wanted);
  clear_constants(outcome, std::move(call), site);
  return std::move(outcome.made);
} catch (const worker_lost& loss) {
  throw jit::compile_error(concat("cannot compile ", wanted.subject, ": ", loss.what()), "");
}

}  // namespace echelon::ECHELON_DETAIL
