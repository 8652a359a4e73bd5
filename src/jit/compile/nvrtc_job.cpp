#include "jit/compile/nvrtc_job.hpp"

#include <algorithm>
#include <echelon/jit/error.hpp>

#include "jit/cache/disk_store.hpp"
#include "jit/compile/header_trace.hpp"
#include "jit/compile/include_scan.hpp"
#include "jit/compile/marked_headers.hpp"
#include "jit/compile/nvrtc_program.hpp"
#include "jit/compile/toolkit.hpp"
#include "jit/support/digest.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// The trace lists the name in a `#line` as if it were a file that was read.
bool is_line_name(const nvrtc_job& job, const std::string& path) {
  const std::string ending = concat(" \"", path, '"');
  const auto names_it = [&](std::string_view text) {
    return std::ranges::any_of(split(text, "\n"), [&](std::string_view line) {
      return trim(line).starts_with("#line") && trim(line).ends_with(ending);
    });
  };
  return access(path.c_str(), F_OK) != 0 && (names_it(job.generated) || names_it(job.source));
}

std::optional<dependencies> dependencies_of(const nvrtc_job& job,
                                            const std::optional<std::vector<std::string>>& listed,
                                            const marked_headers& marked,
                                            std::chrono::system_clock::time_point started) {
  header_search search{
      {}, job.user_directories, loaded_toolkit().headers.directories, {job.source}, started};
  for (const auto& header : job.headers) search.texts.emplace_back(header.second);
  std::set<std::string> directories(job.user_directories.begin(), job.user_directories.end());
  for (const std::string& path : listed.value_or(std::vector<std::string>())) {
    if (job.headers.contains(path) || marked.is_ending(path) || path.starts_with("__nv_nvrtc_") ||
        is_line_name(job, path)) {
      continue;
    }
    search.files_read.push_back(path);
    directories.insert(fs::path(path).parent_path());
  }
  marked.require_distinct(directories);
  return listed ? find_dependencies(search) : std::nullopt;
}

}  // namespace

std::string nvrtc_job::prefix_key() const {
  digest_builder key;
  key.add(loaded_toolkit().identity, name, source).add_all(flags);
  for (const auto& [header, text] : headers) key.add(header, text);
  return key.finish();
}

std::string nvrtc_job::key() const {
  return digest_builder()
      .add(prefix_key(), generated, concat(static_cast<int>(type)))
      .add_all(expressions)
      .finish();
}

artifact run_nvrtc(const nvrtc_job& job, bool traced, const std::vector<std::string>& more_flags) {
  const auto started = std::chrono::system_clock::now();
  header_texts headers = job.headers;
  marked_headers marked;
  for (;;) {
    std::vector<std::string> flags = job.flags;
    flags.insert(flags.end(), more_flags.begin(), more_flags.end());
    std::optional<header_trace> trace;
    std::optional<std::vector<std::string>> listed;
    try {
      if ((traced && job.may_read_files) || !marked.empty()) {
        if (loaded_toolkit().major >= 13) {
          flags.push_back(trace.emplace().flag());
        } else {
          listed = scan_includes(job, loaded_toolkit().headers.directories);
        }
      }
    } catch (const std::system_error& failure) {
      if (!marked.empty())
        throw error(concat("cannot compile ", job.subject, ": ", failure.what()));
      warn_once("trace", concat("cannot cache sources that include headers: ", failure.what()));
    }
    try {
      artifact made = call_nvrtc(job, headers, flags);
      if (trace) listed = trace->headers();
      if (job.may_read_files) made.depends_on = dependencies_of(job, listed, marked, started);
      return made;
    } catch (const jit::compile_error& failure) {
      if (!marked.replace(failure.log(), headers)) throw;
    }
  }
}

}  // namespace echelon::ECHELON_DETAIL
