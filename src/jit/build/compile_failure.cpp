#include "jit/build/compile_failure.hpp"

#include <algorithm>
#include <array>
#include <echelon/jit/cache.hpp>
#include <echelon/jit/error.hpp>

#include "jit/options/fields.hpp"
#include "jit/source/standard_headers.hpp"
#include "jit/toolkit/installation.hpp"
#include "jit/toolkit/status.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// Empty if every `#include` of the user's found its header.
std::string places_searched(const settled_compile& wanted, const snapshot& taken) {
  const std::vector<std::string>& own = loaded_toolkit().headers.directories;
  const auto lacks_header = [&](const source_file& file) {
    for (size_t at = 0; at < file.targets.size(); ++at) {
      const bool counts =
          file.from != source_file::origin::embedded || file.name.empty() || own.empty();
      if (counts && file.targets[at] == source_file::none && !file.references[at].is_test)
        return true;
    }
    return false;
  };
  if (std::ranges::none_of(taken.files, lacks_header)) return "";
  std::vector<std::string> places = wanted.options.include_path;
  if (wanted.options.no_source_include != true)
    places.insert(places.begin(), "the including file's folder");
  places.insert(places.end(), own.begin(), own.end());
  const toolkit& found = loaded_toolkit();
  return concat("\nHeaders were looked for in: ", join(places, ", "), '.',
                own.empty() ? concat(" Those of CUDA ", found.nvrtc.version.first,
                                     " were not found in: ", join(found.headers.searched, ", "),
                                     ". Set CUDA_HOME to the toolkit.")
                            : "");
}

std::string explain_name(std::string_view log) {
  const auto takes_value = [](std::string_view line) {
    return line.starts_with("__nv_name_map") && line.ends_with("must have a constant value");
  };
  if (std::ranges::none_of(split(log, "\n"), takes_value)) return "";
  return " A compile takes a variable by its address, as in &name.";
}

}  // namespace

std::optional<jit::compile_error> find_failure(const compile_outcome& outcome,
                                               const settled_compile& wanted,
                                               const snapshot& taken) {
  const std::string subject =
      wanted.request.subject.empty() ? wanted.name() : wanted.request.subject;
  if (!outcome.loss.empty())
    return jit::compile_error(concat("cannot compile ", subject, ": ", outcome.loss), "");
  if (outcome.status == NVRTC_ERROR_COMPILATION) {
    std::string advice = explain_host_header(outcome.made.log);
    if (advice.empty()) advice = explain_name(outcome.made.log);
    if (advice.empty()) advice = suffix_advice(outcome.made.log) + places_searched(wanted, taken);
    return jit::compile_error(concat("cannot compile ", subject, ':', advice), outcome.made.log);
  }
  if (outcome.status == NVRTC_ERROR_BUILTIN_OPERATION_FAILURE &&
      !jit::get_cache_options().read_only_directories.empty()) {
    return jit::compile_error(concat("cannot compile ", subject,
                                     ", and no shipped cache has a whole entry for this source, "
                                     "these options and this NVRTC:"),
                              outcome.made.log);
  }
  if (outcome.status != NVRTC_SUCCESS)
    return jit::compile_error(concat("cannot compile ", subject, ": ", describe(outcome.status)),
                              outcome.made.log);
  if (outcome.made.bytes.empty()) {
    return jit::compile_error(concat("NVRTC made no code from ", subject, " with ",
                                     join(flags_for(wanted.options, jit::backend::nvrtc), " ")),
                              outcome.made.log);
  }
  return {};
}

bool is_fault_of_source(const compile_outcome& outcome) {
  const auto has = [&](const char* words) {
    return outcome.made.log.find(words) != std::string::npos;
  };
  return outcome.status == NVRTC_ERROR_COMPILATION &&
         std::ranges::none_of(std::array{"ut of memory", "emory allocation", "temporary file",
                                         "nternal error", "PCH", "precompiled", "cannot open"},
                              has);
}

}  // namespace echelon::ECHELON_DETAIL
