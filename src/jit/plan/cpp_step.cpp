#include <algorithm>
#include <array>

#include "jit/options/fields.hpp"
#include "jit/plan/remembered_reach.hpp"
#include "jit/plan/steps.hpp"
#include "jit/source/sealed.hpp"
#include "jit/tools/installation.hpp"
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

/// Profilers read sources from files, so one in memory gets a copy in the cache, which may have
/// been evicted even where the code was not. NVRTC would put a quote into the PTX as it is.
std::string name_for_profilers(const source_file& file, const program_text& text,
                               const jit::cache_options& cache) {
  const auto has_quote = [](const std::string& path) {
    return path.find('"') != std::string::npos;
  };
  if (file.name.empty() || file.from == source_file::origin::toolkit) return file.name;
  const bool is_in_memory = file.from != source_file::origin::disk && file.name != text.file;
  if (!is_in_memory && !has_quote(file.name)) return file.name;
  if (cache.enabled && is_spellable(cache.directory.native()) && !has_quote(cache.directory))
    return disk_store(cache).keep_source(file.name, file.text);
  return replace_all(file.name, "\"", "%22");
}

bool are_same(const cpp_sources& one, const cpp_sources& other) {
  const auto whole = [](const cpp_sources& any) {
    return std::tie(any.text, any.taken.key, any.taken.toolkit_key, any.taken.why_incomplete,
                    any.taken.replaced, any.names, any.scans, any.is_borrowed);
  };
  return whole(one) == whole(other) && std::ranges::equal(one.taken.files, other.taken.files, {},
                                                          &source_file::stamp, &source_file::stamp);
}

}  // namespace

std::shared_ptr<const cpp_sources> take_sources(const std::shared_ptr<const program_text>& text,
                                                const jit::program_options& options,
                                                const call_settings& settings, bool may_borrow) {
  const auto sources = std::make_shared<cpp_sources>(cpp_sources{text});
  const auto reach = [&](const std::vector<std::string>& files, const std::string& names) {
    return remembered_reach(files, names, settings.cache, may_borrow, *sources);
  };
  snapshot& taken = sources->taken =
      take_snapshot({text->file.empty() ? options.name.value_or("program.cu") : text->file,
                     text->source, text->headers, options.pre_include, options.define_macro,
                     options.include_path, loaded_toolkit().headers.directories,
                     options.no_source_include != true, reach, settings.directory});
  if (taken.why_incomplete.empty()) taken.why_incomplete = find_unspellable(taken);
  for (const source_file& file : taken.files) {
    sources->names.emplace_back(
        has_line_information(options)
            ? sources->other_names.emplace_back(name_for_profilers(file, *text, settings.cache))
            : file.name);
  }
  const std::scoped_lock lock(text->latest->mutex);
  if (auto last = text->latest->sources.lock(); last && are_same(*last, *sources)) return last;
  text->latest->sources = sources;
  return sources;
}

step cpp_step(cpp_compile wanted) {
  const cpp_sources& sources = *wanted.sources;
  const snapshot& taken = sources.taken;
  std::string why = find_side_effect(wanted.options);
  if (why.empty()) why = taken.why_incomplete;
  wanted.precompiles = wanted.precompiles && why.empty();

  // What the folders and `pre_include` give is in the snapshot's key.
  jit::program_options anywhere = wanted.options;
  anywhere.include_path.clear();
  anywhere.pre_include.clear();
  digest_builder key;
  key.add(
         loaded_toolkit().nvrtc.identity, taken.key,
         sources.text->file.empty() ? sources.name() : fs::path(sources.name()).filename().native())
      .add_all(flags_for(anywhere, jit::backend::nvrtc));
  // False and unset have no flag, but unset is compiled as true.
  if (anywhere.device_as_default_execution_space == false) key.add("unmarked is for the host");
  key.add(wanted.generated, name_of(wanted.type)).add_all(wanted.expressions);
  cache_keys keys{{}, key.finish()};
  if (!sources.is_borrowed) {
    std::string places;
    for (const std::string_view name : sources.names) places.append(name).push_back('\0');
    if (!taken.toolkit_key.empty()) key.add(taken.toolkit_key);
    keys.own = {key.finish(), key.add(places).finish()};
  }
  return {std::move(wanted), std::move(keys), why};
}

std::string find_late_objection(const step& work) {
  const auto* const wanted = std::get_if<cpp_compile>(&work.work);
  if (wanted == nullptr) return "";
  for (const char* clock : {"__TIME__", "__DATE__"}) {
    if (wanted->uses(clock)) return concat("it uses ", clock);
  }
  return wanted->sources->taken.was_disturbed() ? "a header changed while it was compiled" : "";
}

// The second key is for a result that may name its files.
std::size_t key_for_result(const step& work, const artifact& made) {
  const auto* const wanted = std::get_if<cpp_compile>(&work.work);
  const auto is_used = [&](const char* word) { return wanted->uses(word); };
  const bool is_placed =
      wanted != nullptr && (has_line_information(wanted->options) || !made.log.empty() ||
                            std::ranges::any_of(std::array{"_FILE__", "__builtin_FILE",
                                                           "source_location", "assert", "ASSERT"},
                                                is_used));
  return is_placed ? 1 : 0;
}

}  // namespace echelon::ECHELON_DETAIL
