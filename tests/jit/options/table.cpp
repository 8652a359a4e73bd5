// Every row of the table: through the parser and back, and into the real back ends.
#define TEST_INTERNALS
#include "jit/options/table.hpp"

#include <nvvm.h>

#include <map>
#include <random>
#include <regex>

#include "jit/tools/installation.hpp"
#include "jit/tools/status.hpp"
#include "support/jit.hpp"

namespace {

using namespace ec::detail;
using texts = std::vector<std::string>;
using pairs = std::vector<std::pair<std::string, std::string>>;

constexpr auto source = R"(
__device__ int kept, also_kept;
extern "C" __global__ void first(float* x) { *x = *x * *x + kept; }
extern "C" __global__ void second(float* x) { *x = also_kept; })";

/// Two values that suit the field. Paths are in `folder`.
texts samples(const option& field, stage in, const fs::path& folder) {
  if (field.kind(in) == value_kind::boolean) return {"false", "true"};
  const texts files{folder / "a b", folder / "c'd"};
  const texts diagnostics{"177", "550"};
  const std::map<std::string_view, texts> known{
      {"arch", {"sm_90", "sm_90a"}},
      {"create_pch", files},
      {"define_macro", {"A", R"(B="x \" y")"}},
      {"diag_error", diagnostics},
      {"diag_suppress", diagnostics},
      {"diag_warn", diagnostics},
      {"fdevice_time_trace", files},
      {"frandom_seed", {"7", "seed"}},
      {"include_path", files},
      {"jump_table_density", {"0", "101"}},
      {"kernels_used", {"first", "second"}},
      {"max_register_count", {"32", "255"}},
      {"ofast_compile", {"0", "max"}},
      {"optimization_info", {"inline", "inline"}},
      {"optimization_level", {"0", "3"}},
      {"pch_dir", {folder, folder / "."}},
      {"pre_include", {"echelon/hierarchy/compiler.hpp", "echelon/jit/layout.hpp"}},
      {"ptxas_options", {"-v", "-O2"}},
      {"split_compile", {"0", "2"}},
      {"split_compile_extended", {"0", "2"}},
      {"standard", {"c++17", "c++20"}},
      {"time", {"-", folder / "times"}},
      {"undefine_macro", {"C", "D"}},
      {"use_pch", files},
      {"variables_used", {"kept", "also_kept"}}};
  return known.at(field.name);
}

bool is_flag(const option& field, stage in) {
  return field.kind(in) != value_kind::absent && field.is_flag();
}

/// Calls `use` with each flag alone: a value at a time, and a list with one item and with two.
template <class Use>
void each_setting(stage in, const fs::path& folder, Use use) {
  for (const option& field : option_table()) {
    if (!is_flag(field, in)) continue;
    const texts values = samples(field, in, folder);
    const std::string name(field.name);
    CAPTURE(name, values);
    use(field, pairs{{name, values[0]}});
    use(field,
        field.is_list(in) ? pairs{{name, values[0]}, {name, values[1]}} : pairs{{name, values[1]}});
  }
}

std::string command_line(const texts& flags) {
  std::string line;
  for (const std::string& flag : flags) {
    line += " '" + std::regex_replace(flag, std::regex("'"), R"('\'')") + '\'';
  }
  return line;
}

template <class Options>
void check_round_trips(stage in, jit::backend target) {
  std::mt19937 random(2718);
  for (int round = 0; round < 200; ++round) {
    pairs chosen;
    for (const option& field : option_table()) {
      if (!is_flag(field, in) || random() % 4 != 0) continue;
      const std::string value = samples(field, in, "some folder").at(random() % 2);
      // A flag with no false form says nothing then, so it cannot come back.
      if (value == "false" && !field.spelling(target).ends_with('>')) continue;
      chosen.emplace_back(field.name, value);
    }
    std::ranges::shuffle(chosen, random);
    const Options options = Options::from(chosen);
    const std::string line = command_line(options.to_flags(target));
    CAPTURE(line);
    REQUIRE(Options::parse(line) == options);
  }
}

nvvmResult compile_with_nvvm(const texts& flags) {
  constexpr std::string_view module = R"(
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
define void @nothing() { ret void }
!nvvmir.version = !{!0}
!0 = !{i32 2, i32 0, i32 3, i32 1})";
  nvvmProgram program = nullptr;
  REQUIRE(nvvmCreateProgram(&program) == NVVM_SUCCESS);
  REQUIRE(nvvmAddModuleToProgram(program, module.data(), module.size(), "module") == NVVM_SUCCESS);
  const nvvmResult status =
      nvvmCompileProgram(program, static_cast<int>(flags.size()), c_strings(flags).data());
  nvvmDestroyProgram(&program);
  return status;
}

/// The flags that a toolkit header documents, which match the first group of `pattern`.
texts documented(const char* header, const char* pattern) {
  const std::string text = text_of(fs::path(loaded_toolkit().headers.directories.back()) / header);
  const std::regex flag(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), flag, 1), {}};
}

template <class Options>
void check_known(const texts& flags) {
  for (const std::string& flag : flags) {
    CAPTURE(flag);
    try {
      const Options parsed = Options::parse(flag);
      CHECK(parsed.extra_flags.empty());
    } catch (const ec::error& known_but_needs_a_value) {
      CHECK_THAT(known_but_needs_a_value.what(), says(" takes "));
    }
  }
}

}  // namespace

TEST_CASE("rendering and then parsing gives the same options") {
  check_round_trips<jit::program_options>(stage::compile, jit::backend::nvrtc);
  check_round_trips<jit::linker_options>(stage::link, jit::backend::nvjitlink);
}

TEST_CASE("every flag that CUDA 13.0 documents has a field") {
  if (CUDA_VERSION > 13000) SKIP("later flags pass through as extra_flags");
  const texts nvrtc = documented("nvrtc.h", R"(\* *- \\c (--[\w-]+))");
  const texts short_forms = documented("nvrtc.h", R"(\(\\c (--?\w[\w-]*)\))");
  const texts linker = documented("nvJitLink.h", R"(\* - \\c (-(?!O<)[\w-]+))");
  CHECK(nvrtc.size() > 50);
  CHECK(linker.size() > 15);
  check_known<jit::program_options>(nvrtc);
  check_known<jit::program_options>(short_forms);
  check_known<jit::linker_options>(linker);
}

TEST_CASE_METHOD(fresh_cache, "NVRTC accepts every option") {
  each_setting(stage::compile, path, [](const option& field, const pairs& setting) {
    auto options = jit::program_options::from(setting);
    if (field.name == "device_float128") options.arch = "sm_100";
    if (options.gen_opt_lto == true) options.link_time_optimization = true;
    if (options.create_pch || options.use_pch) options.pre_include = {"echelon/jit/layout.hpp"};
    const code_type form = options.optix_ir == true ? code_type::optix_ir : code_type::cubin;
    CHECK_NOTHROW(jit::program(source, options).compile(form));
  });
}

TEST_CASE_METHOD(fresh_cache, "nvJitLink accepts every option") {
  const jit::object_code ir = jit::program(source).compile(code_type::ltoir);
  const jit::object_code ptx = jit::program(source).compile(code_type::ptx);
  each_setting(stage::link, path, [&](const option&, const pairs& setting) {
    const auto options = jit::linker_options::from(setting);
    CHECK_NOTHROW(jit::link({options.link_time_optimization == false ? ptx : ir}, options));
  });
}

TEST_CASE("libNVVM accepts every option that has a spelling for it") {
  CHECK(compile_with_nvvm({"--fmad=true"}) == NVVM_ERROR_INVALID_OPTION);
  each_setting(stage::compile, "", [](const option& field, const pairs& setting) {
    if (field.spelling(jit::backend::nvvm).empty()) return;
    CHECK(compile_with_nvvm(jit::program_options::from(setting).to_flags(jit::backend::nvvm)) ==
          NVVM_SUCCESS);
  });
}
