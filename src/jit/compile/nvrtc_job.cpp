#include "jit/compile/nvrtc_job.hpp"

#include <algorithm>
#include <echelon/jit/error.hpp>

#include "jit/cache/disk_store.hpp"
#include "jit/compile/header_trace.hpp"
#include "jit/compile/include_scan.hpp"
#include "jit/compile/marked_headers.hpp"
#include "jit/compile/toolkit.hpp"
#include "jit/support/digest.hpp"
#include "jit/support/status.hpp"
#include "support/text.hpp"

namespace echelon::detail {
namespace {

using jit::code_type;

class nvrtc_program {
 public:
  nvrtc_program(const nvrtc_job& job, const header_texts& headers) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const auto& [name, text] : headers) {
      names.push_back(name.c_str());
      texts.push_back(text.c_str());
    }
    ECHELON_TRY(nvrtcCreateProgram(&handle_, (job.source + job.generated).c_str(), job.name.c_str(),
                                   static_cast<int>(names.size()), texts.data(), names.data()));
  }
  nvrtc_program(const nvrtc_program&) = delete;
  nvrtc_program& operator=(const nvrtc_program&) = delete;
  ~nvrtc_program() { nvrtcDestroyProgram(&handle_); }

  [[nodiscard]] nvrtcProgram get() const { return handle_; }

  std::string read(nvrtcResult (*get_size)(nvrtcProgram, size_t*),
                   nvrtcResult (*get_bytes)(nvrtcProgram, char*)) const {
    size_t size = 0;
    ECHELON_TRY(get_size(handle_, &size));
    std::string bytes(size, '\0');
    if (size > 0) ECHELON_TRY(get_bytes(handle_, bytes.data()));
    return bytes;
  }

  [[nodiscard]] std::string log() const {
    return as_text(read(nvrtcGetProgramLogSize, nvrtcGetProgramLog));
  }

  [[nodiscard]] std::string output(code_type type) const {
    if (type == code_type::ptx) return as_text(read(nvrtcGetPTXSize, nvrtcGetPTX));
    if (type == code_type::cubin) return read(nvrtcGetCUBINSize, nvrtcGetCUBIN);
    if (type == code_type::ltoir) return read(nvrtcGetLTOIRSize, nvrtcGetLTOIR);
    return read(nvrtcGetOptiXIRSize, nvrtcGetOptiXIR);
  }

 private:
  static std::string as_text(std::string bytes) {
    return bytes.erase(bytes.find_last_not_of('\0') + 1);
  }

  nvrtcProgram handle_ = nullptr;
};

/// A precompiled header that does not fit is skipped in silence. With more room, the next one will.
void grow_header_heap([[maybe_unused]] const nvrtc_program& program) {
#if CUDA_VERSION >= 12080
  size_t needed = 0;
  if (nvrtcGetPCHCreateStatus(program.get()) == NVRTC_ERROR_PCH_CREATE_HEAP_EXHAUSTED &&
      nvrtcGetPCHHeapSizeRequired(program.get(), &needed) == NVRTC_SUCCESS) {
    nvrtcSetPCHHeapSize(needed);
  }
#endif
}

[[noreturn]] void refuse(const nvrtc_job& job, nvrtcResult status, const std::string& log) {
  std::string summary =
      concat("cannot compile ", job.subject,
             status == NVRTC_ERROR_COMPILATION ? ":" : concat(": ", nvrtcGetErrorString(status)));
  if (log.find("open source file") != std::string::npos) {
    const toolkit_headers& toolkit = loaded_toolkit().headers;
    std::vector<std::string> places = job.user_directories;
    for (std::string& place : places) place = place.empty() ? "the working directory" : place;
    places.insert(places.end(), toolkit.directories.begin(), toolkit.directories.end());
    summary += concat("\nHeaders were looked for in: ", join(places, ", "), '.');
    if (toolkit.directories.empty()) {
      summary += concat(" Those of CUDA ", loaded_toolkit().major,
                        " were not found in: ", join(toolkit.searched, ", "),
                        ". Set CUDA_HOME to the toolkit.");
    }
  }
  throw jit::compile_error(summary, log);
}

artifact call_nvrtc(const nvrtc_job& job, const header_texts& headers,
                    const std::vector<std::string>& flags) {
  const nvrtc_program program(job, headers);
  for (const std::string& expression : job.expressions)
    ECHELON_TRY(nvrtcAddNameExpression(program.get(), expression.c_str()));
  const nvrtcResult status =
      nvrtcCompileProgram(program.get(), static_cast<int>(flags.size()), c_strings(flags).data());
  if (status != NVRTC_SUCCESS) refuse(job, status, program.log());
  grow_header_heap(program);

  artifact made{program.output(job.type), program.log(), {}, dependencies()};
  if (made.bytes.empty())
    throw jit::compile_error(
        concat("NVRTC made no code from ", job.subject, " with ", join(job.flags, " ")), made.log);
  for (const std::string& expression : job.expressions) {
    const char* symbol = nullptr;
    ECHELON_TRY(nvrtcGetLoweredName(program.get(), expression.c_str(), &symbol));
    made.lowered_names[expression] = symbol;
  }
  return made;
}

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

}  // namespace echelon::detail
