#include "jit/tools/nvrtc.hpp"

#include "jit/options/architecture.hpp"
#include "jit/options/fields.hpp"
#include "jit/source/ptx_constants.hpp"
#include "jit/source/ptx_writes.hpp"
#include "jit/tools/installation.hpp"
#include "jit/tools/status.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

#define NVRTC(function) tool_function(#function, function)

class nvrtc_program {
 public:
  nvrtc_program(const library& nvrtc, const sealed_source& text) : library_(nvrtc) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const auto& [name, header] : text.headers) {
      names.push_back(name.c_str());
      texts.push_back(header.c_str());
    }
    require(NVRTC(nvrtcCreateProgram),
            {&handle_, text.source, text.name, names.size(), texts, names});
  }
  nvrtc_program(const nvrtc_program&) = delete;
  nvrtc_program& operator=(const nvrtc_program&) = delete;
  ~nvrtc_program() { library_.release(NVRTC(nvrtcDestroyProgram), &handle_); }

  nvrtcResult compile(const std::vector<std::string>& expressions,
                      const std::vector<std::string>& flags) {
    for (const std::string& expression : expressions)
      require(NVRTC(nvrtcAddNameExpression), {handle_, expression});
    return call(NVRTC(nvrtcCompileProgram), {handle_, flags.size(), c_strings(flags)});
  }

  /// A precompiled header that does not fit is skipped. With more room, the next one will.
  [[nodiscard]] compile_outcome::header settle_header() const {
#if CUDA_VERSION >= 12080
    size_t needed = 0;
    const nvrtcResult status = call(NVRTC(nvrtcGetPCHCreateStatus), {handle_});
    if (status == NVRTC_ERROR_PCH_CREATE) return compile_outcome::header::prevented;
    if (status == NVRTC_ERROR_PCH_CREATE_HEAP_EXHAUSTED &&
        call(NVRTC(nvrtcGetPCHHeapSizeRequired), {handle_, &needed}) == NVRTC_SUCCESS) {
      call(NVRTC(nvrtcSetPCHHeapSize), {needed});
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
    const char* symbol = "";
    require(NVRTC(nvrtcGetLoweredName), {handle_, expression, &symbol});
    return symbol;
  }

 private:
  nvrtcResult call(const tool_function& function, tool_arguments arguments) const {
    return static_cast<nvrtcResult>(library_.call(function, arguments));
  }

  void require(const tool_function& function, tool_arguments arguments) const {
    check(call(function, arguments), function.name, __FILE__, __LINE__);
  }

  [[nodiscard]] std::string read(const tool_function& sizer, const tool_function& getter) const {
    return library_.read(sizer, getter, handle_);
  }

  static std::string as_text(std::string bytes) {
    bytes.erase(bytes.find_last_not_of('\0') + 1);
    return bytes;
  }

  const library& library_;
  void* handle_ = nullptr;
};

#undef NVRTC

/// Gives the outcome of a compile to `ptx` its cubin. The assembler gets the same options as in one
/// call, and so makes the same machine code.
void assemble(const library& nvrtc, const std::string& ptx, jit::program_options options,
              compile_outcome& outcome) {
  options.pre_include.clear();
  options.define_macro.clear();
  options.create_pch.reset();
  options.use_pch.reset();
  options.minimal = true;
  const std::string definitions = without_unused_constants(ptx, outcome.made.lowered_names);
  nvrtc_program program(nvrtc, {"<echelon>", as_inline_assembly(definitions), {}, {}});
  outcome.status = program.compile({}, flags_for(options, jit::backend::nvrtc));
  outcome.made.log += program.log();
  if (outcome.status == NVRTC_SUCCESS) outcome.made.bytes = program.output(jit::code_type::cubin);
}

jit::program_options without_assembler(jit::program_options options) {
  options.arch = architecture::parse(options.arch.value_or("")).virtual_name();
  options.ptxas_options.clear();
  return options;
}

}  // namespace

bool stays_in_program(const jit::program_options& options) {
  return options.pch == true || options.create_pch || options.use_pch || options.time;
}

// NVRTC keeps these two flags for good. After `--restrict` it would miscompile every kernel whose
// pointers alias.
placement place_of(const nvrtc_call& call) {
  using enum placement::wish;
  const std::string purpose = (call.options.restrict == true ? "restrict " : "") +
                              call.options.optimization_info.value_or("");
  if (!purpose.empty()) return {worker, purpose, call.header_key};
  return {stays_in_program(call.options) ? program : either, "", call.header_key};
}

compile_outcome call_nvrtc(const library& nvrtc, const nvrtc_call& call,
                           jit::program_options options) {
  if (options.restrict == true) {
    nvrtc.spoil();
  } else if (nvrtc.is_spoilt()) {
    throw error(
        "cannot compile without restrict: the program's NVRTC has kept that from an earlier "
        "compile, and there is no worker process. Use restrict_pointers or __restrict__ instead");
  }
  if (nvrtc.shuns_own_cache(options.ptxas_options)) options.no_cache = true;
  nvrtc_program program(nvrtc, call.text);
  const nvrtcResult status = program.compile(
      call.expressions,
      flags_for(call.drops_constants ? without_assembler(options) : options, jit::backend::nvrtc));
  compile_outcome outcome{{"", program.log()}, status, program.settle_header()};
  if (options.time && nvrtc.process() != nullptr)
    outcome.made.log += nvrtc.process()->take_output();
  if (status != NVRTC_SUCCESS) return outcome;

  artifact& made = outcome.made;
  made.bytes = program.output(call.drops_constants ? jit::code_type::ptx : call.type);
  if (made.bytes.empty()) return outcome;
  for (const std::string& expression : call.expressions)
    made.lowered_names[expression] = program.lowered_name(expression);
  if (call.type == jit::code_type::cubin || call.type == jit::code_type::ptx) {
    const std::string ptx = program.output(jit::code_type::ptx);
    ptx_facts facts = read_ptx(ptx);
    survey_variables(ptx, facts, made);
    outcome.variables = facts.variables;
    if (call.type == jit::code_type::cubin) made.parameter_forms = std::move(facts.parameter_forms);
    if (call.drops_constants) assemble(nvrtc, ptx, std::move(options), outcome);
  }
  return outcome;
}

}  // namespace echelon::ECHELON_DETAIL
