// NVVM IR as a source.
#include <cmath>
#include <random>

#include "sine_bitcode.embedded.hpp"
#include "sine_text.embedded.hpp"
// This one imports.
#include "support/jit.hpp"

namespace {

constexpr auto sine_caller = R"(extern "C" __device__ float scaled_sine(float);
__global__ void twice(float* x) { *x = 2 * scaled_sine(*x); })";

jit::object_code from_ir(std::string_view ir, code_type form = code_type::ptx,
                         const jit::program_options& options = {}) {
  return jit::program::from_nvvm_ir(ir, options).compile(form);
}

std::string edited(std::string_view from, std::string_view to) {
  std::string text(sine_text);
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace

TEST_CASE_METHOD(fresh_cache, "text and bitcode compile with libdevice, and are cached") {
  for (const std::string_view ir : {sine_text, sine_bitcode}) {
    for (const code_type form : {code_type::ptx, code_type::ltoir}) {
      const jit::object_code code = from_ir(ir, form);
      CHECK(!code.from_cache());
      forget_memory();
      CHECK(from_ir(ir, form).from_cache());
      CHECK(!from_ir(ir, form, {.ftz = true}).from_cache());
      CHECK(!from_ir(ir, form, {.no_cache = true}).from_cache());
      const jit::object_code caller =
          jit::program(sine_caller, {.relocatable_device_code = true}).compile(form);
      CHECK_NOTHROW(jit::link({code, caller}).kernel("twice"));
    }
    CHECK(from_ir(ir, code_type::cubin).variable<float>("scale").size_bytes() == 4);
  }
  CHECK(from_ir("\xEF\xBB\xBF" + edited("\n", "\r\n")).from_cache());
}

TEST_CASE_METHOD(fresh_cache, "options reach libNVVM or the assembler, or are refused by name") {
  CHECK_THAT(
      std::string(from_ir(sine_text, code_type::ptx, {.arch = "sm_80", .ftz = true}).bytes()),
      says(".target sm_80", "mul.ftz.f32"));
  CHECK_THAT(
      from_ir(sine_text, code_type::cubin, {.max_register_count = 32, .ptxas_options = {"-v"}})
          .log(),
      says("registers"));
  CHECK_NOTHROW(from_ir(sine_text, code_type::cubin, {.debug = true, .lineinfo = true}));
  CHECK_NOTHROW(from_ir(sine_text, code_type::cubin, {.link_time_optimization = true}));
  CHECK_THROWS_WITH(from_ir(sine_text, code_type::ptx, {.max_register_count = 32}),
                    says("libNVVM", "max_register_count"));
  CHECK_THROWS_WITH(from_ir(sine_text, code_type::cubin, {.define_macro = {"A"}}),
                    says("libNVVM", "define_macro"));
  CHECK_THROWS_WITH(from_ir(sine_text, code_type::cubin, {.relocatable_device_code = true}),
                    says("relocatable_device_code", "ptx or ltoir"));
  CHECK_THROWS_WITH(from_ir(sine_text, code_type::optix_ir), says("libNVVM", "optix_ir"));
  CHECK_THROWS_WITH(from_ir(sine_text, code_type::ptx, {.arch = "sm_30"}), says("compute_30"));

  jit::set_default_options({.arch = "sm_80", .define_macro = {"A"}});
  CHECK_THAT(std::string(from_ir(sine_text).bytes()), says(".target sm_80"));
}

TEST_CASE_METHOD(fresh_cache, "bad NVVM IR is refused with the cause") {
  CHECK_THROWS_WITH(from_ir("__global__ void k() {}"), says("not valid NVVM IR", "(1, 0)"));
  CHECK_THROWS_AS(from_ir(edited("%sine, %scale", "%product, %scale")), jit::compile_error);
  CHECK_THROWS_WITH(from_ir(edited("i32 2, i32 0", "i32 9, i32 0")), says("version 2.0", "9.0"));
  CHECK_THROWS_WITH(from_ir(edited("__nv_sinf", "__nv_sinh_of"), code_type::cubin),
                    says("__nv_sinh_of"));

  jit::program program = jit::program::from_nvvm_ir(sine_text);
  CHECK_THROWS_WITH(program.kernel("cosine"), says("cosine", "sine"));
  CHECK_THROWS_WITH(program.compile(code_type::ptx, {"sine", "&scale", "cosine"}),
                    says("\"cosine\""));
  CHECK_THROWS_WITH(program.specialize("f"), says("NVVM IR"));
  CHECK_THROWS_WITH(program.add_header("a.h", ""), says("NVVM IR"));
}

TEST_CASE_METHOD(fresh_cache,
                 "bitcode that is cut short, or that the verifier would exit on, is an error") {
  for (std::size_t size = 4; size < sine_bitcode.size() - 8; size += 37)
    CHECK_THROWS_AS(from_ir(sine_bitcode.substr(0, size)), ec::error);
  if (CUDA_VERSION < 13000) return;  // its reader crashes on one of these
  std::mt19937 random(31);
  int refused = 0;
  for (int round = 0; round < 30; ++round) {
    std::string damaged(sine_bitcode);
    damaged[random() % damaged.size()] ^= 0x55;
    try {
      from_ir(damaged);
    } catch (const ec::error&) {
      ++refused;
    }
  }
  CHECK(refused > 5);
}

TEST_CASE_METHOD(on_gpu, "NVVM IR runs, alone and linked with C++", "[gpu]") {
  const device_array<float> x(1);
  const auto result_of = [&](const auto& kernel) {
    const float half = .5F;
    ec::check(cudaMemcpy(x.data(), &half, sizeof half, cudaMemcpyDefault));
    ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims<1>(), kernel, x.data());
    return std::lround(1000 * x.to_host()[0]);
  };
  for (const std::string_view ir : {sine_text, sine_bitcode}) {
    const jit::program program = jit::program::from_nvvm_ir(ir);
    CHECK(result_of(program.kernel("sine")) == 479);
    program.compile(code_type::cubin).variable<float>("scale").set(nullptr, 10);
    CHECK(result_of(program.kernel<void(float*)>("sine")) == 4794);
    CHECK(result_of(jit::program::from_nvvm_ir(ir, {.arch = "compute_80"}).kernel("sine")) == 479);
    for (const code_type form : {code_type::ptx, code_type::ltoir}) {
      const jit::object_code caller =
          jit::program(sine_caller, {.relocatable_device_code = true}).compile(form);
      CHECK(result_of(jit::link({program.compile(form), caller}).kernel("twice")) == 959);
    }
  }
}
