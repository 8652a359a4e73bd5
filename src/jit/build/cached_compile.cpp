#include "jit/build/cached_compile.hpp"

#include <algorithm>

#include "jit/build/compile_failure.hpp"
#include "jit/build/format_1.hpp"
#include "jit/build/remembered_reach.hpp"
#include "jit/options/architecture.hpp"
#include "jit/options/fields.hpp"
#include "jit/source/text.hpp"
#include "jit/store/disk_store.hpp"
#include "jit/support/digest.hpp"
#include "jit/toolkit/installation.hpp"
#include "jit/toolkit/precompiled.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// An option that makes a compile do more than return code, or read what no snapshot holds.
std::string find_side_effect(const jit::program_options& options) {
  for (const auto& [name, is_set] :
       {std::pair("no_cache", options.no_cache == true),
        {"pch", options.pch == true},
        {"create_pch", options.create_pch.has_value()},
        {"use_pch", options.use_pch.has_value()},
        {"time", options.time.has_value()},
        {"fdevice_time_trace", options.fdevice_time_trace.has_value()}}) {
    if (is_set) return concat(name, " is set");
  }
  return "";
}

class snapshot_compile {
 public:
  snapshot_compile(const settled_compile& wanted, bool may_borrow)
      : wanted_(wanted),
        options_(wanted.options),
        reach_(may_borrow),
        taken_(take_snapshot({wanted.name(), wanted.text.source, wanted.text.headers,
                              options_.pre_include, options_.define_macro, options_.include_path,
                              toolkit_, options_.no_source_include != true, std::ref(reach_)})) {
    if (taken_.why_incomplete.empty()) taken_.why_incomplete = find_unspellable(taken_);
  }

  /// Nothing if the snapshot has borrowed from a shipped cache, which lacks the code.
  std::optional<served> run() {
    // Profilers read sources from files, which may have been evicted even where the code was not.
    const jit::cache_options cache = jit::get_cache_options();
    const bool keeps_texts =
        wanted_.has_line_information() && cache.enabled && is_spellable(cache.directory.native());
    for (const source_file& file : taken_.files) {
      const bool is_text = file.from <= source_file::origin::embedded && !file.name.empty() &&
                           file.name != wanted_.text.file;
      names_.push_back(keeps_texts && is_text
                           ? kept_.emplace_back(disk_store(cache).keep_source(file.name, file.text))
                           : file.name);
    }
    std::string places;
    for (const std::string_view name : names_) places.append(name).push_back('\0');

    // What the folders and `pre_include` give is in the snapshot's key.
    jit::program_options anywhere = options_;
    anywhere.include_path.clear();
    anywhere.pre_include.clear();
    digest_builder key;
    key.add(loaded_toolkit().nvrtc.identity, taken_.key,
            wanted_.text.file.empty() ? wanted_.name()
                                      : fs::path(wanted_.text.file).filename().native())
        .add_all(flags_for(anywhere, jit::backend::nvrtc));
    // False and unset have no flag, but only unset is tried again.
    if (options_.device_as_default_execution_space == false) key.add("unmarked is for the host");
    header_key_ = digest_builder(key).add(taken_.toolkit_key, places);
    key.add(wanted_.request.generated, name_of(wanted_.type)).add_all(wanted_.request.expressions);
    cache_keys keys{{}, key.finish()};
    if (!taken_.toolkit_key.empty()) key.add(taken_.toolkit_key);
    keys.own = {key.finish(), key.add(places).finish()};

    const bool has_keys = find_side_effect(options_).empty() && taken_.why_incomplete.empty();
    std::optional<served> code;
    if (!reach_.has_borrowed()) {
      code = serve(has_keys ? keys : cache_keys(), [this] { return build(); });
    } else if (has_keys) {
      code = serve_shipped(keys.shipped);
    }
    if (code && taken_.why_incomplete.empty()) code->origin = origin(anywhere);
    return code;
  }

 private:
  /// Generated code brings headers of echelon's, which change nothing of the program's own.
  [[nodiscard]] std::string origin(jit::program_options options) const {
    options.arch = architecture::parse(options.arch.value_or("")).real_name();
    std::vector<bytes_hash> texts;
    for (const source_file& file : taken_.files) {
      if (file.from == source_file::origin::disk) texts.push_back(file.hash);
    }
    std::ranges::sort(texts);
    return digest_builder()
        .add_all(flags_for(options, jit::backend::nvrtc))
        .add(std::string_view(reinterpret_cast<const char*>(texts.data()),
                              std::span(texts).size_bytes()))
        .finish();
  }

  fresh_artifact build() {
    std::string why = find_side_effect(options_);
    for (const char* clock : {"__TIME__", "__DATE__"}) {
      if (why.empty() && uses(clock)) why = concat("it uses ", clock);
    }
    std::optional<artifact> old = why.empty() ? recall_format_1(wanted_, taken_) : std::nullopt;
    if (why.empty()) why = taken_.why_incomplete;

    const bool is_migrated = old.has_value();
    compile_outcome outcome = old ? compile_outcome{std::move(*old), NVRTC_SUCCESS}
                                  : run_nvrtc(make_job(why.empty() && wanted_.request.precompile));
    if (why.empty() && taken_.was_disturbed()) why = "a header changed while it was compiled";
    if (std::optional<jit::compile_error> failure = find_failure(outcome, wanted_, taken_)) {
      if (!is_fault_of_source(outcome)) throw jit::compile_error(*failure);
      if (why.empty()) reach_.publish();
      return {.made = {}, .why_not_cached = why, .refusal = failure};
    }
    if (why.empty()) reach_.publish();
    artifact& made = outcome.made;
    // The second key is for a result that may name its files.
    const bool is_placed = wanted_.has_line_information() || !made.log.empty() ||
                           std::ranges::any_of(std::array{"_FILE__", "__builtin_FILE",
                                                          "source_location", "assert", "ASSERT"},
                                               [this](const char* word) { return uses(word); });
    return {std::move(made), why, is_placed ? 1U : 0U, is_migrated};
  }

  /// Whether the user's own code or macros have `word`.
  bool uses(std::string_view word) const {
    const auto has = [&](std::string_view text) { return code_has(text, word, "static_"); };
    return std::ranges::any_of(options_.define_macro, has) ||
           std::ranges::any_of(taken_.files, [&](const source_file& file) {
             return file.from != source_file::origin::embedded && has(file.text);
           });
  }

  /// CCCL includes <cuda_fp16.h> and its like unasked. A use of them needs one of these words,
  /// since each of their other functions is ambiguous unless an argument has one of their types.
  [[nodiscard]] bool may_use_small_floats() const {
    const auto is_named = [&](std::string_view word) {
      return uses(word) || code_has(wanted_.request.generated, word, "");
    };
    return taken_.user_includes_toolkit ||
           std::ranges::any_of(
               std::array{"half", "bfloat", "__nv_", "__NV_", "FP16", "BF16", "__CUDA_FP", "CCCL_"},
               is_named);
  }

  compile_job make_job(bool precompile) {
    compile_job job{seal(taken_, {names_.begin(), names_.end()}), options_,
                    wanted_.request.expressions, wanted_.type, ""};
    job.text.source += wanted_.request.generated;
    if (options_.fdevice_time_trace) {
      // A few names from #line corrupt the trace, and NVRTC with it.
      blank_line_names(job.text.source);
      for (auto& header : job.text.headers) blank_line_names(header.second);
    }
    job.options.pre_include = job.text.pre_includes;
    std::vector<std::string>& path = job.options.include_path;
    if (taken_.why_incomplete.empty()) path.clear();
    path.insert(path.end(), toolkit_.begin(), toolkit_.end());
    // NVRTC's own cache keeps the code without the assembler's log.
    if (!options_.ptxas_options.empty() && loaded_toolkit().nvrtc.version >= std::pair(12, 9))
      job.options.no_cache = true;
    // NVRTC goes over all that is precompiled for each shape, and these are a tenth of that time.
    if (precompile && !may_use_small_floats()) {
      job.options.define_macro.emplace_back("CCCL_DISABLE_FP16_SUPPORT");
      header_key_.add("no small floats");
    }
    // A header made while the files were disturbed is not met again.
    for (const source_file& file : taken_.files) header_key_.add(file.stamp.text());
    if (precompile) job.header_key = header_key_.finish();
    return job;
  }

  [[nodiscard]] compile_outcome run_nvrtc(compile_job job) const {
    compile_outcome outcome = run_job(job);
    // Unlike nvcc, NVRTC takes a generic lambda or a constexpr function for the host's.
    if (outcome.status == NVRTC_ERROR_COMPILATION && !options_.device_as_default_execution_space &&
        outcome.made.log.find("-default-device") != std::string::npos) {
      job.options.device_as_default_execution_space = true;
      if (!job.header_key.empty()) job.header_key += " for the device";
      outcome = run_job(job);
    }
    return outcome;
  }

  const settled_compile& wanted_;
  const jit::program_options& options_;
  const std::vector<std::string>& toolkit_ = loaded_toolkit().headers.directories;
  remembered_reach reach_;
  snapshot taken_;
  /// What NVRTC calls each file.
  std::vector<std::string_view> names_;
  std::deque<std::string> kept_;
  digest_builder header_key_;
};

}  // namespace

served compile_or_recall(const settled_compile& wanted) {
  for (bool may_borrow = true;; may_borrow = false) {
    if (std::optional<served> code = snapshot_compile(wanted, may_borrow).run()) return *code;
  }
}

}  // namespace echelon::ECHELON_DETAIL
