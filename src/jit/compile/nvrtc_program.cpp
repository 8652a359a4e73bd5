#include "jit/compile/nvrtc_program.hpp"

#include <echelon/jit/error.hpp>

#include "jit/compile/nvrtc_library.hpp"
#include "jit/compile/toolkit.hpp"
#include "jit/support/status.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

using jit::code_type;

#define NVRTC(function) library_.find(function, #function)

class nvrtc_program {
 public:
  nvrtc_program(const nvrtc_job& job, const header_texts& headers) : library_(job.flags) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const auto& [name, text] : headers) {
      names.push_back(name.c_str());
      texts.push_back(text.c_str());
    }
    ECHELON_TRY(NVRTC(nvrtcCreateProgram)(&handle_, (job.source + job.generated).c_str(),
                                          job.name.c_str(), static_cast<int>(names.size()),
                                          texts.data(), names.data()));
  }
  nvrtc_program(const nvrtc_program&) = delete;
  nvrtc_program& operator=(const nvrtc_program&) = delete;
  ~nvrtc_program() { NVRTC(nvrtcDestroyProgram)(&handle_); }

  nvrtcResult compile(const std::vector<std::string>& expressions,
                      const std::vector<std::string>& flags) {
    for (const std::string& expression : expressions)
      ECHELON_TRY(NVRTC(nvrtcAddNameExpression)(handle_, expression.c_str()));
    return NVRTC(nvrtcCompileProgram)(handle_, static_cast<int>(flags.size()),
                                      c_strings(flags).data());
  }

  /// A precompiled header that does not fit is skipped in silence. With more room, the next one
  /// will.
  void grow_header_heap() const {
#if CUDA_VERSION >= 12080
    size_t needed = 0;
    if (NVRTC(nvrtcGetPCHCreateStatus)(handle_) == NVRTC_ERROR_PCH_CREATE_HEAP_EXHAUSTED &&
        NVRTC(nvrtcGetPCHHeapSizeRequired)(handle_, &needed) == NVRTC_SUCCESS) {
      NVRTC(nvrtcSetPCHHeapSize)(needed);
    }
#endif
  }

  [[nodiscard]] std::string log() const {
    return as_text(read(NVRTC(nvrtcGetProgramLogSize), NVRTC(nvrtcGetProgramLog)));
  }

  [[nodiscard]] std::string output(code_type type) const {
    if (type == code_type::ptx) return as_text(read(NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX)));
    if (type == code_type::cubin) return read(NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN));
    if (type == code_type::ltoir) return read(NVRTC(nvrtcGetLTOIRSize), NVRTC(nvrtcGetLTOIR));
    return read(NVRTC(nvrtcGetOptiXIRSize), NVRTC(nvrtcGetOptiXIR));
  }

  [[nodiscard]] std::string lowered_name(const std::string& expression) const {
    const char* symbol = nullptr;
    ECHELON_TRY(NVRTC(nvrtcGetLoweredName)(handle_, expression.c_str(), &symbol));
    return symbol;
  }

 private:
  std::string read(nvrtcResult (*get_size)(nvrtcProgram, size_t*),
                   nvrtcResult (*get_bytes)(nvrtcProgram, char*)) const {
    size_t size = 0;
    ECHELON_TRY(get_size(handle_, &size));
    std::string bytes(size, '\0');
    if (size > 0) ECHELON_TRY(get_bytes(handle_, bytes.data()));
    return bytes;
  }

  static std::string as_text(std::string bytes) {
    return bytes.erase(bytes.find_last_not_of('\0') + 1);
  }

  nvrtc_library library_;
  nvrtcProgram handle_ = nullptr;
};

#undef NVRTC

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

}  // namespace

artifact call_nvrtc(const nvrtc_job& job, const header_texts& headers,
                    const std::vector<std::string>& flags) {
  nvrtc_program program(job, headers);
  const nvrtcResult status = program.compile(job.expressions, flags);
  if (status != NVRTC_SUCCESS) refuse(job, status, program.log());
  program.grow_header_heap();

  artifact made{program.output(job.type), program.log(), {}, dependencies()};
  if (made.bytes.empty())
    throw jit::compile_error(
        concat("NVRTC made no code from ", job.subject, " with ", join(job.flags, " ")), made.log);
  for (const std::string& expression : job.expressions)
    made.lowered_names[expression] = program.lowered_name(expression);
  return made;
}

}  // namespace echelon::ECHELON_DETAIL
