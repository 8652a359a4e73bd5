#include "jit/tools/nvrtc_failure.hpp"

#include "jit/options/architecture.hpp"
#include "jit/options/fields.hpp"
#include "jit/source/standard_headers.hpp"
#include "jit/tools/installation.hpp"
#include "jit/tools/logs.hpp"
#include "jit/tools/status.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

std::string places_searched(const jit::program_options& options) {
  const toolkit_headers& own = loaded_toolkit().headers;
  std::vector<std::string> places = options.include_path;
  if (options.no_source_include != true)
    places.insert(places.begin(), "the including file's folder");
  places.insert(places.end(), own.directories.begin(), own.directories.end());
  std::string text = concat("\nHeaders were looked for in: ", join(places, ", "), '.');
  if (own.missing.empty()) return text;
  return concat(text, " Some of those of CUDA ", loaded_toolkit().nvrtc.version.first,
                " were not found in: ", join(own.searched, ", "),
                ". Set CUDA_HOME to a toolkit, or install ", join(own.missing, " and "),
                " with pip.");
}

std::string advice_for(const std::string& log, const jit::program_options& options) {
  if (std::string advice = explain_host_header(log); !advice.empty()) return advice;
  if (names_a_value(log)) return " A compile takes a variable by its address, as in &name.";
  return misses_header(log) ? places_searched(options) : suffix_advice(log);
}

}  // namespace

void require_code(const compile_outcome& outcome, const cpp_compile& wanted) {
  const std::string& log = outcome.made.log;
  const std::string start = "cannot compile " + wanted.subject;
  if (outcome.status == NVRTC_ERROR_COMPILATION) {
    const std::string summary = concat(start, ':', advice_for(log, wanted.options));
    if (blames_source(log)) throw refused_source(summary, log);
    throw jit::compile_error(summary, log);
  }
  if (outcome.status == NVRTC_ERROR_BUILTIN_OPERATION_FAILURE) {
    throw jit::compile_error(
        concat(start,
               ": no shipped cache has a whole entry for this source, these options and "
               "this NVRTC, which lacks its builtins:"),
        log);
  }
  if (outcome.status != NVRTC_SUCCESS)
    throw jit::compile_error(concat(start, ": ", describe(outcome.status)), log);
  if (outcome.made.bytes.empty()) {
    throw jit::compile_error(concat("NVRTC made no code from ", wanted.subject, " with ",
                                    join(flags_for(wanted.options, jit::backend::nvrtc), " ")),
                             log);
  }
}

}  // namespace echelon::ECHELON_DETAIL
