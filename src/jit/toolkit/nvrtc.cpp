#include "jit/toolkit/nvrtc.hpp"

#include "jit/options/fields.hpp"
#include "jit/source/ptx.hpp"
#include "jit/toolkit/installation.hpp"
#include "jit/toolkit/status.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// Why this compile must not change the program's own NVRTC. Else empty.
std::string purpose_of_copy(const jit::program_options& options) {
  return (options.restrict == true ? "restrict " : "") + options.optimization_info.value_or("");
}

#define NVRTC(function) library_.find(function, #function)

class nvrtc_program {
 public:
  nvrtc_program(const sealed_source& text, const std::string& purpose)
      : library_(loaded_toolkit().nvrtc, purpose) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const auto& [name, header] : text.headers) {
      names.push_back(name.c_str());
      texts.push_back(header.c_str());
    }
    ECHELON_TRY(NVRTC(nvrtcCreateProgram)(&handle_, text.source.c_str(), text.name.c_str(),
                                          static_cast<int>(names.size()), texts.data(),
                                          names.data()));
  }
  nvrtc_program(const nvrtc_program&) = delete;
  nvrtc_program& operator=(const nvrtc_program&) = delete;
  ~nvrtc_program() { destroy_(&handle_); }

  nvrtcResult compile(const std::vector<std::string>& expressions,
                      const std::vector<std::string>& flags) {
    for (const std::string& expression : expressions)
      ECHELON_TRY(NVRTC(nvrtcAddNameExpression)(handle_, expression.c_str()));
    return NVRTC(nvrtcCompileProgram)(handle_, static_cast<int>(flags.size()),
                                      c_strings(flags).data());
  }

  /// A precompiled header that does not fit is skipped. With more room, the next one will.
  [[nodiscard]] compile_outcome::header settle_header() const {
#if CUDA_VERSION >= 12080
    size_t needed = 0;
    const nvrtcResult status = NVRTC(nvrtcGetPCHCreateStatus)(handle_);
    if (status == NVRTC_ERROR_PCH_CREATE) return compile_outcome::header::prevented;
    if (status == NVRTC_ERROR_PCH_CREATE_HEAP_EXHAUSTED &&
        NVRTC(nvrtcGetPCHHeapSizeRequired)(handle_, &needed) == NVRTC_SUCCESS) {
      NVRTC(nvrtcSetPCHHeapSize)(needed);
      return compile_outcome::header::outgrew_heap;
    }
#endif
    return compile_outcome::header::unknown;
  }

  [[nodiscard]] std::string log() const {
    return as_text(read(NVRTC(nvrtcGetProgramLogSize), NVRTC(nvrtcGetProgramLog)));
  }

  [[nodiscard]] std::string output(jit::code_type type) const {
    using enum jit::code_type;
    if (type == ptx) return as_text(read(NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX)));
    if (type == cubin) return read(NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN));
    if (type == ltoir) return read(NVRTC(nvrtcGetLTOIRSize), NVRTC(nvrtcGetLTOIR));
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
    bytes.erase(bytes.find_last_not_of('\0') + 1);
    return bytes;
  }

  library library_;
  decltype(&nvrtcDestroyProgram) destroy_ = NVRTC(nvrtcDestroyProgram);
  nvrtcProgram handle_ = nullptr;
};

#undef NVRTC

}  // namespace

compile_outcome call_nvrtc(const compile_job& job, const jit::program_options& options) {
  nvrtc_program program(job.text, purpose_of_copy(options));
  const nvrtcResult status =
      program.compile(job.expressions, flags_for(options, jit::backend::nvrtc));
  compile_outcome outcome{{"", program.log()}, status, program.settle_header()};
  if (status != NVRTC_SUCCESS) return outcome;

  artifact& made = outcome.made;
  made.bytes = program.output(job.type);
  if (made.bytes.empty()) return outcome;
  for (const std::string& expression : job.expressions)
    made.lowered_names[expression] = program.lowered_name(expression);
  if (job.type == jit::code_type::cubin)
    made.parameter_forms = read_ptx(program.output(jit::code_type::ptx)).parameter_forms;
  return outcome;
}

}  // namespace echelon::ECHELON_DETAIL
