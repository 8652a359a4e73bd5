// The choice of a linker, the driver's own, and static libraries.
#define TEST_INTERNALS
#include <nvJitLink.h>

#include <thread>

#include "jit/tools/nvjitlink.hpp"
#include "support/green_stream.hpp"
#include "support/jit.hpp"

namespace {

constexpr auto needs_twice = R"(__device__ float twice(float);
__global__ void apply(float* x) { *x = twice(*x + 2); })";
constexpr auto has_twice = "__device__ float twice(float x) { return x * 2.5F; }";
const jit::linker_options by_driver{.linker = jit::linker::driver};

jit::object_code relocatable(const char* source, code_type form = code_type::ptx,
                             const char* arch = "sm_90") {
  return jit::program(source, {.arch = arch, .relocatable_device_code = true}).compile(form);
}

jit::object_code built_by_nvcc(code_type form, const char* ending) {
  return jit::object_code::from_file(form, std::string(LIBRARY) + ending);
}

float applied(const jit::object_code& code, CUstream stream = nullptr) {
  const device_array<float> x(1);
  ec::launch(stream, ec::grid_dims(1) & ec::block_dims<1>(), code.kernel("apply"), x.data());
  ec::check(cudaStreamSynchronize(stream));
  return x.to_host()[0];
}

}  // namespace

TEST_CASE("the numbers that echelon gives nvJitLink are those of its header") {
  using enum code_type;
  for (const auto& [type, number] : {std::pair(ptx, NVJITLINK_INPUT_PTX),
                                     {cubin, NVJITLINK_INPUT_CUBIN},
                                     {ltoir, NVJITLINK_INPUT_LTOIR},
                                     {fatbin, NVJITLINK_INPUT_FATBIN},
                                     {object, NVJITLINK_INPUT_OBJECT},
                                     {library, NVJITLINK_INPUT_LIBRARY}})
    CHECK(ec::detail::nvjitlink_input(type) == number);
}

TEST_CASE("the linker is an option by name, and no flag") {
  CHECK(jit::linker_options::from({{"linker", "driver"}}) == by_driver);
  CHECK(jit::linker_options::parse("--linker=nvjitlink").linker == jit::linker::nvjitlink);
  CHECK(by_driver.to_flags().empty());
  CHECK_THROWS_WITH(jit::linker_options::from({{"linker", "gold"}}), says("nvjitlink or driver"));
}

TEST_CASE_METHOD(fresh_cache, "what the driver's linker cannot take is refused by name") {
  const jit::object_code ptx = relocatable(needs_twice);
  for (const jit::object_code& ir :
       {relocatable(has_twice, code_type::ltoir), built_by_nvcc(code_type::fatbin, ".lto.fatbin")})
    CHECK_THROWS_WITH(jit::link({ptx, ir}, by_driver),
                      says("driver's linker", "LTO-IR", "input 2"));
  for (const auto& [name, value] : {std::pair("link_time_optimization", "true"),
                                    {"ptxas_options", "-v"},
                                    {"kernels_used", "apply"},
                                    {"fma", "false"},
                                    {"split_compile", "2"},
                                    {"extra_flags", "-new"},
                                    {"time", "true"}}) {
    CHECK_THROWS_WITH(
        jit::link({ptx}, jit::linker_options::from({{name, value}, {"linker", "driver"}})),
        says("driver's linker cannot apply", name));
  }
}

TEST_CASE_METHOD(fresh_cache, "a static library links, and one that cannot is refused") {
  const jit::object_code user = relocatable(needs_twice);
  const jit::object_code library = built_by_nvcc(code_type::library, ".a");
  CHECK_NOTHROW(jit::link({user, library}).kernel("apply"));
  CHECK_NOTHROW(jit::link({library, user}).kernel("apply"));
  CHECK_THROWS_WITH(library.kernel("apply"), says("static library", "link"));
  CHECK_THROWS_WITH(jit::link({user, built_by_nvcc(code_type::library, ".whole.a")}),
                    says("input 2", "not relocatable"));
  CHECK_THROWS_WITH(built_by_nvcc(code_type::library, ".o"), says("no static library"));
  const std::string_view bytes = library.bytes();
  CHECK_THROWS_WITH(jit::object_code(code_type::library, bytes.substr(0, bytes.size() - 9)),
                    says("cut short"));
  CHECK_THROWS_WITH(jit::object_code(code_type::library, "!<arch>\n"), says("device code"));
  CHECK_THROWS_WITH(jit::object_code(code_type::library, "!<thin>\n"), says("thin archive"));
}

TEST_CASE_METHOD(fresh_cache, "code that launches kernels is told of the library that it needs") {
  CHECK_THROWS_WITH(
      jit::link({relocatable("__global__ void a() {} __global__ void b() { a<<<1, 1>>>(); }")}),
      says("libcudadevrt.a"));
}

TEST_CASE_METHOD(on_gpu, "both linkers join each form of code into code that runs", "[gpu]") {
  if (common::gpu_generation() != 9) SKIP("the inputs are built for sm_90");
  const green_stream other;
  for (const jit::linker linker : {jit::linker::driver, jit::linker::nvjitlink}) {
    for (const jit::object_code& part :
         {relocatable(has_twice), relocatable(has_twice, code_type::cubin),
          relocatable(has_twice, code_type::ptx, "compute_80"),
          built_by_nvcc(code_type::fatbin, ".fatbin"), built_by_nvcc(code_type::object, ".o"),
          built_by_nvcc(code_type::library, ".a")}) {
      CAPTURE(linker, part.type());
      const auto link = [&] {
        return jit::link({relocatable(needs_twice), part}, {.linker = linker});
      };
      bool was_cached = true;
      std::thread([&] { was_cached = link().from_cache(); }).join();  // with no context
      CHECK(!was_cached);
      forget_memory();
      CHECK(link().from_cache());
      CHECK(applied(link()) == 5);
      CHECK(applied(link(), other.get()) == 5);
    }
  }
  CHECK_THROWS_WITH(jit::link({relocatable(needs_twice)}, by_driver),
                    says("driver cannot link", "twice"));
}

TEST_CASE_METHOD(on_gpu, "the driver's linker applies each option that it takes", "[gpu]") {
  if (common::gpu_generation() != 9) SKIP("the inputs are built for sm_90");
  const std::string source = R"(__global__ void apply(float* x) {
    float kept[48];
    for (int i = 0; i < 48; ++i) kept[i] = static_cast<volatile float*>(x)[0];
    for (int i = 47; i >= 0; --i) static_cast<volatile float*>(x)[0] = kept[i] + 5;
  #ifdef __CUDA_ARCH_FEAT_SM90_ALL
    if (blockDim.x == 128) asm volatile("wgmma.fence.sync.aligned;");
  #endif
  })";
  const auto link = [&](const std::string& flags, const char* compiled_with = "") {
    CAPTURE(flags);
    const jit::object_code code = jit::link(
        {jit::program(source, jit::program_options::parse(compiled_with)).compile(code_type::ptx)},
        jit::linker_options::parse(flags + " --linker driver"));
    CHECK(applied(code) == 5);
    return code;
  };
  const auto registers = [](const jit::object_code& code) {
    return ec::inspect(nullptr, ec::block_dims<1>(), code.kernel("apply"), nullptr).registers;
  };
  CHECK(registers(link("")) > 32);
  CHECK(registers(link("-maxrregcount=32")) <= 32);
  CHECK_THAT(link("-verbose").log(), says("apply"));
  CHECK(link("-O0").bytes().size() > link("-O3").bytes().size());
  CHECK(link("-g", "-G").bytes().find(".debug_info") != std::string_view::npos);
  CHECK(link("-lineinfo", "-lineinfo").bytes().find(".debug_line") != std::string_view::npos);
  link("-arch=sm_90a", "-arch=compute_90a");
  CHECK(!link("-no-cache").from_cache());
}
