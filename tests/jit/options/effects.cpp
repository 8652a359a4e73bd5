// What options do to the code or the log, as the real NVRTC makes them.
#include "support/jit.hpp"

namespace {

using flag = std::optional<bool> jit::program_options::*;

/// The code and the log, or the error.
std::string outcome(const std::string& source, const jit::program_options& options) {
  try {
    const jit::object_code code = jit::program(source, options).compile(code_type::ptx);
    return std::string(code.bytes()) + code.log();
  } catch (const jit::compile_error& failure) {
    return failure.what();
  }
}

std::string kernel(const std::string& body) {
  return "__global__ void k(const float* x, float* y) {" + body + '}';
}

}  // namespace

TEST_CASE_METHOD(fresh_cache,
                 "each flag has its effect when true, and none on the compiles after it") {
  using o = jit::program_options;
  struct effect {
    flag field;
    std::string source;
    const char* sign;
    bool shows_when;
    bool is_default;
  };
  const std::string unused = kernel("int spare;");
  const std::string ratio = kernel("*y = x[0] / x[1];");
  const effect effects[] = {
      {&o::brief_diagnostics, unused, "int spare;", false, true},
      {&o::builtin_initializer_list, kernel("std::initializer_list<int> l{1};"), "error", false,
       false},
      {&o::builtin_move_forward, kernel("*y = std::move(*x);"), "error", false, false},
      {&o::debug, ratio, ".debug_info", true, false},
      {&o::device_as_default_execution_space, "int f() { return 1; }", "error", false, false},
      {&o::device_int128, "__device__ __int128 wide;", "error", false, true},
      {&o::disable_warnings, unused, "warning", false, true},
      {&o::fdevice_syntax_only, ratio, "div.", false, true},
      {&o::fma, kernel("*y = x[0] * x[1] + x[2];"), "fma.rn", true, true},
      {&o::ftz, ratio, ".ftz", true, false},
      {&o::lineinfo, ratio, ".loc", true, false},
      {&o::minimal, "__device__ cudaTextureObject_t texture;", "error", true, false},
      {&o::no_display_error_number, unused, "#177", false, true},
      {&o::prec_div, ratio, "div.rn", true, true},
      {&o::prec_sqrt, kernel("*y = sqrtf(*x);"), "sqrt.rn", true, true},
      {&o::relocatable_device_code, "__device__ int f() { return 1; }", ".visible .func", true,
       false},
      {&o::restrict, ratio, "ld.global.nc", true, false},
      {&o::use_fast_math, kernel("*y = sinf(*x);"), "sin.approx", true, false}};
  for (const effect& row : effects) {
    for (const std::optional<bool> value : {std::optional(true), {}, {false}}) {
      o options;
      options.*row.field = value;
      const std::string result = outcome(row.source, options);
      CAPTURE(row.sign, value.has_value(), value == true, result);
      CHECK((result.find(row.sign) != std::string::npos) ==
            (value ? value == row.shows_when : row.is_default));
    }
  }
}

TEST_CASE_METHOD(fresh_cache, "each item of a list has its effect") {
  constexpr auto sum = R"(__device__ int sum = 100
#if defined(A) || __has_include("a.h")
  + 10
#endif
#if defined(B) || __has_include("b.h")
  + 1
#endif
;)";
  const std::string a = path / "a";
  const std::string b = path / "b";
  save(a + "/a.h", "#define A\n");
  save(b + "/b.h", "#define B\n");
  CHECK_THAT(ptx_of(sum), says("= 100"));
  CHECK_THAT(ptx_of(sum, {.define_macro = {"A"}}), says("= 110"));
  CHECK_THAT(ptx_of(sum, {.define_macro = {"A", "B"}}), says("= 111"));
  CHECK_THAT(ptx_of(sum, {.define_macro = {"A", "B"}, .undefine_macro = {"A"}}), says("= 101"));
  CHECK_THAT(ptx_of(sum, {.define_macro = {"A", "B"}, .undefine_macro = {"A", "B"}}),
             says("= 100"));
  CHECK_THAT(ptx_of(sum, {.include_path = {a}}), says("= 110"));
  CHECK_THAT(ptx_of(sum, {.include_path = {a, b}}), says("= 111"));
  CHECK_THAT(ptx_of(sum, {.pre_include = {a + "/a.h"}}), says("= 110"));
  CHECK_THAT(ptx_of(sum, {.pre_include = {a + "/a.h", b + "/b.h"}}), says("= 111"));

  const std::string careless = kernel("int spare; int set; set = 1;");
  CHECK_THAT(outcome(careless, {.diag_suppress = {177}}), says("#550") && !says("#177"));
  CHECK_THAT(outcome(careless, {.diag_suppress = {177, 550}}), !says("warning"));
  CHECK_THAT(outcome(careless, {.diag_error = {177, 550}}), says("2 errors"));
  CHECK_THAT(outcome(careless, {.ptxas_options = {"-v"}}), says("registers"));
}

TEST_CASE_METHOD(fresh_cache, "values have their effect") {
  const std::string hungry = kernel(R"(volatile float* data = y; float held[100];
    _Pragma("unroll") for (int i = 0; i < 100; ++i) held[i] = data[i];
    _Pragma("unroll") for (int i = 0; i < 100; ++i) data[i] = held[99 - i];)");
  CHECK_THAT(outcome(hungry, {.max_register_count = 40, .ptxas_options = {"-v"}}),
             says("Used 40 registers"));
  constexpr auto dialect = "__device__ long year = __cplusplus / 100;";
  CHECK_THAT(ptx_of(dialect), says("= 2020"));
  CHECK_THAT(ptx_of(dialect, {.standard = "c++17"}), says("= 2017"));
  CHECK_THAT(outcome("oops", {.name = "mine.cu"}), says("mine.cu(1)"));
  ptx_of(dialect, {.fdevice_time_trace = path / "trace"});
  CHECK_THAT(text_of(path / "trace.json"), says("traceEvents"));
  CHECK_THROWS_WITH(ptx_of(dialect, {.fdevice_time_trace = path / "absent/trace"}),
                    says("cannot write"));
  CHECK_THROWS_WITH(ptx_of(dialect, {.extra_flags = {"--next-year"}}), says("--next-year"));
}

TEST_CASE_METHOD(fresh_cache, "flags that NVRTC would keep reach no other compile") {
  const std::string source = "__device__ float f(float x) { return x; }" + kernel("*y = f(*x);");
  const auto restricted = says("ld.global.nc");
  const auto reported = says("inlined");
  CHECK_THAT(outcome(source, {.optimization_info = "inline", .restrict = true}),
             reported && restricted);
  CHECK_THAT(outcome(source, {.extra_flags = {"-restrict"}}), !reported && restricted);
  CHECK_THAT(outcome(source, {.optimization_info = "inline"}), reported && !restricted);
  CHECK_THAT(outcome(source, {}), !reported && !restricted);
}

TEST_CASE_METHOD(fresh_cache, "a macro's value stays text") {
  CHECK_THAT(ptx_of("__device__ int size = sizeof(TEXT);",
                    {.define_macro = {R"(TEXT="a \"b\"  -G 'c'")"}}),
             says("size = 14") && !says(".debug_info"));
}
