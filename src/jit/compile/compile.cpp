#include "jit/compile/compile.hpp"

#include <algorithm>
#include <echelon/error.hpp>
#include <echelon/jit/cache.hpp>

#include "jit/code/link.hpp"
#include "jit/code/loaded_code.hpp"
#include "jit/compile/precompiled.hpp"
#include "jit/compile/source_text.hpp"
#include "jit/compile/toolkit.hpp"
#include "jit/options/parse.hpp"
#include "jit/support/files.hpp"
#include "jit/support/scratch.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

using jit::code_type;

void imply(settings& options, std::string_view name, const char* value, code_type type) {
  options.add(*find_field(name, stage::compile), value, concat("the request for ", name_of(type)));
}

/// What NVRTC is to make. With link-time optimisation, the linker makes the rest.
code_type settle_output(settings& options, code_type wanted) {
  if (wanted == code_type::fatbin || wanted == code_type::object) {
    throw error(
        concat("NVRTC makes no ", name_of(wanted), ". Ask for ptx, cubin, ltoir or optix_ir"));
  }
  imply(options, "optix_ir", wanted == code_type::optix_ir ? "true" : "false", wanted);
  if (wanted == code_type::optix_ir) imply(options, "link_time_optimization", "false", wanted);
  if (wanted == code_type::ltoir) imply(options, "link_time_optimization", "true", wanted);
  return options.is_on("link_time_optimization") ? code_type::ltoir : wanted;
}

architecture settle_target(settings& options, const compile_request& request) {
  const std::optional<std::string> given = options.get("arch");
  architecture target = given ? architecture::parse(*given) : architecture::in_use(request.stream);
  loaded_toolkit().require_support(target);
  if (target.number < request.least_architecture) {
    throw error(concat("cannot compile ", request.subject, " for ", target.name(), ": ",
                       request.least_because, " needs sm_", request.least_architecture));
  }
  // NVRTC makes no cubin for a virtual architecture, and runs no assembler to give these to.
  if (request.type == code_type::cubin || options.has("ptxas_options")) target.is_virtual = false;
  options.erase("arch");
  options.add("arch", target.name());
  return target;
}

/// These make a compile do more than return code, or make it read what no trace shows.
bool has_side_effects(const settings& options) {
  return options.is_on("no_cache") || options.is_on("pch") || options.has("create_pch") ||
         options.has("use_pch") || options.has("time") || options.has("fdevice_time_trace");
}

void require_writable_trace(const settings& options) {
  const std::optional<std::string> name = options.get("fdevice_time_trace");
  if (!name) return;
  // NVRTC would abort the process.
  const fs::path file = fs::absolute(*name + ".json");
  if (access((fs::exists(file) ? file : file.parent_path()).c_str(), W_OK) != 0) {
    throw error(concat("fdevice_time_trace cannot write ", file, ": ",
                       std::generic_category().message(errno)));
  }
}

bool may_include(std::string_view source) {
  // A directive can be split across lines, and has other spellings than `#`.
  return source.find("include") != std::string_view::npos ||
         source.find("\\\n") != std::string_view::npos;
}

nvrtc_job plan(const program_text& text, const compile_request& request, settings options,
               code_type type) {
  nvrtc_job job{};
  job.name = options.get("name").value_or("program.cu");
  job.subject =
      request.subject.empty() ? (text.file.empty() ? job.name : text.file) : request.subject;
  if (!text.file.empty()) job.name = text.file;
  job.source = text.source;
  job.generated = request.generated;
  job.expressions = request.expressions;
  job.type = type;
  job.headers = text.headers;

  if (!request.generated_needs.empty()) options.add("pre_include", request.generated_needs);
  job.may_read_files =
      may_include(job.source) || options.has("pre_include") || options.has("extra_flags");
  if (job.may_read_files) add_own_headers(job.headers);

  const std::string beside = fs::path(job.name).parent_path();
  const bool searches_beside = !options.is_on("no_source_include");
  if (searches_beside) job.user_directories.push_back(beside);
  std::vector<std::string> directories = options.all("include_path");
  for (std::string& directory : directories) directory = fs::absolute(directory);
  if (options.is_on("lineinfo") || options.is_on("debug")) {
    const bool had_includes = job.may_read_files;
    move_texts_to_files(job, !text.file.empty());
    // The source's quoted includes must still find what they would have.
    if (had_includes && searches_beside && job.source != text.source)
      directories.insert(directories.begin(), beside.empty() ? "." : beside);
  }
  job.user_directories.insert(job.user_directories.end(), directories.begin(), directories.end());

  const std::vector<std::string>& toolkit = loaded_toolkit().headers.directories;
  directories.insert(directories.end(), toolkit.begin(), toolkit.end());
  options.erase("include_path");
  for (const std::string& directory : directories) options.add("include_path", directory);
  if (!options.has("standard")) options.add("standard", "c++20");
  if (options.is_on("pch") && !options.has("pch_dir"))
    options.add("pch_dir", scratch_path().parent_path().string());
  job.flags = options.flags(jit::backend::nvrtc);
  return job;
}

}  // namespace

jit::object_code compile(const program_text& text, const compile_request& request) {
  settings options = text.options.over(fold_extra_flags(settings(jit::default_options())));
  const code_type type = settle_output(options, request.type);
  const architecture target = settle_target(options, request);
  require_writable_trace(options);
  const nvrtc_job job = plan(text, request, options, type);

  const bool repeatable = !has_side_effects(options);
  const served result = serve(repeatable ? std::optional(job.key()) : std::nullopt, [&] {
    if (repeatable && request.precompile) return run_nvrtc_precompiled(job);
    return run_nvrtc(job, repeatable && jit::get_cache_options().enabled);
  });
  const jit::object_code code = code_access::make(
      std::make_shared<loaded_code>(type, result.made, target), result.from_cache);
  if (type == request.type && !(request.runnable && options.is_on("relocatable_device_code")))
    return code;

  settings for_link = link_settings_from(options);
  if (request.type == code_type::ptx) for_link.add("ptx", "true");
  const jit::object_code linked = link_inputs({code}, for_link);
  const auto both = std::make_shared<artifact>(*code_access::of(linked)->made);
  both->log = code.log() + linked.log();
  return code_access::make(std::make_shared<loaded_code>(request.type, both, target),
                           code.from_cache() && linked.from_cache());
}

}  // namespace echelon::ECHELON_DETAIL
