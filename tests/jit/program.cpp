// First, since nvrtc.h would include it inside extern "C", which GCC 14 cannot merge with a module.
#include <cstdlib>
//
#include <nvJitLink.h>
#include <nvrtc.h>
#include <pthread.h>

#include "support/jit.hpp"

namespace {

constexpr auto scale = R"(
__device__ int counter;
template <class T> __global__ void scale(T* x, int n) { int spare; *x *= n; })";

}  // namespace

TEST_CASE_METHOD(fresh_cache, "a program gives PTX, a cubin and LTO-IR, with names and a log") {
  const jit::program program(scale);
  for (const code_type form : {code_type::ptx, code_type::cubin, code_type::ltoir}) {
    const jit::object_code code = program.compile(form, {"scale<float>", "&counter"});
    CHECK(code.type() == form);
    CHECK(code.bytes().size() > 100);
    CHECK(code.lowered_name("scale<float>") == "_Z5scaleIfEvPT_i");
    CHECK(code.lowered_name("&counter") == "counter");
    CHECK_THAT(code.log(), says("spare"));
    CHECK_THROWS_WITH(code.lowered_name("scale<int>"),
                      says("scale<int>", "Give the name to compile"));
  }
  CHECK_THROWS_WITH(program.compile(code_type::fatbin), says("makes no fatbin"));
  CHECK_THROWS_WITH(program.compile(code_type::ptx, {"a; b"}), says("not the name"));
}

TEST_CASE_METHOD(fresh_cache, "a failure throws compile_error with the log") {
  try {
    ptx_of("__global__ void k() { oops; }");
    FAIL("it compiled");
  } catch (const jit::compile_error& failure) {
    CHECK_THAT(failure.log(), says("program.cu(1)", "oops") && !says("cannot compile"));
  }
  CHECK_THROWS_WITH(ptx_of("oops"), !says("looked for in"));
  CHECK_THROWS_WITH(ptx_of("#include <absent.h>", {.include_path = {path}}),
                    says("looked for in", path.string(), "include"));
}

TEST_CASE_METHOD(fresh_cache, "the compiler checks a stated signature") {
  const jit::program program(scale);
  CHECK_NOTHROW(program.kernel<void(float*, int)>("scale<float>"));
  CHECK_THROWS_AS(program.kernel<void(float*, long)>("scale<float>"), jit::compile_error);
}

TEST_CASE_METHOD(fresh_cache, "targets are distinct, and a virtual one still gives a cubin") {
  const auto cubin = [](const char* arch) {
    return std::string(
        jit::program(scale, {.arch = arch}).compile(code_type::cubin, {"scale<int>"}).bytes());
  };
  CHECK(cubin("compute_90a") == cubin("sm_90a"));
  CHECK(cubin("90a").starts_with("\177ELF"));
  CHECK(cubin("90a") != cubin("90"));
  CHECK_THAT(ptx_of("", {.arch = "100f"}), says(".target sm_100f"));
  CHECK_THROWS_WITH(cubin("sm_35"), says("sm_35", "It supports", "sm_90"));
}

TEST_CASE_METHOD(fresh_cache, "a byte-order mark and CRLF change nothing") {
  const std::string clean = "#define TWO \\\n 2\n__device__ char text[TWO + 2] = R\"(a\nb)\";\n";
  const std::string saved =
      "\xEF\xBB\xBF#define TWO \\\r\n 2\r\n__device__ char text[TWO + 2] = R\"(a\r\nb)\";\r\n";
  const std::string expected = ptx_of(clean);
  save(path / "saved.cu", saved);
  CHECK(ptx_of(saved) == expected);
  CHECK(jit::program::from_file(path / "saved.cu").compile(code_type::ptx).bytes() == expected);
  CHECK(jit::program("#include <h>").add_header("h", saved).compile(code_type::ptx).bytes() ==
        expected);
  CHECK(ptx_of("#include <saved.cu>", {.include_path = {path}}) == expected);
}

TEST_CASE_METHOD(fresh_cache, "a source that would be cut short is refused at once") {
  const std::string utf16("\xFF\xFEi\0n\0t\0", 8);
  CHECK_THROWS_WITH(jit::program(utf16), says("NUL", "UTF-16"));
  CHECK_THROWS_WITH(jit::program("").add_header("wide.h", utf16), says("wide.h", "NUL"));
  CHECK_THROWS_WITH(jit::program(std::string((64 << 20) + 1, ' ')), says("67108865", "64 MiB"));
  save(path / "huge.cu", "");
  fs::resize_file(path / "huge.cu", std::uintmax_t{1} << 30);
  CHECK_THROWS_WITH(jit::program::from_file(path / "huge.cu"), says("huge.cu", "limit"));
  CHECK_THROWS_WITH(jit::program::from_file(path / "absent.cu"), says("absent.cu", "No such file"));
  CHECK_THROWS_WITH(jit::program::from_file(path), says("cannot read", "directory"));
}

TEST_CASE_METHOD(fresh_cache, "the user's header wins over the toolkit's") {
  constexpr auto source = "#include <cuda_fp16.h>\n__device__ int owner = OWNER;";
  save(path / "cuda_fp16.h", "#define OWNER 7\n");
  jit::program program(source, {.include_path = {path}});
  CHECK_THAT(std::string(program.compile(code_type::ptx).bytes()), says("owner = 7"));
  program.add_header("cuda_fp16.h", "#define OWNER 8\n");
  CHECK_THAT(std::string(program.compile(code_type::ptx).bytes()), says("owner = 8"));
}

TEST_CASE_METHOD(fresh_cache, "a file includes the files beside it") {
  save(path / "kernels/main.cu", "#include \"value.h\"\n__device__ int value = VALUE;");
  save(path / "kernels/value.h", "#define VALUE 42\n");
  for (const bool lineinfo : {false, true}) {
    const auto program = jit::program::from_file(path / "kernels/main.cu", {.lineinfo = lineinfo});
    CHECK_THAT(std::string(program.compile(code_type::ptx).bytes()), says("value = 42"));
  }
}

TEST_CASE_METHOD(fresh_cache, "echelon's device headers and the toolkit's need no flags") {
  CHECK_THAT(ptx_of(R"(
#include <cuda_fp16.h>
#include <echelon/hierarchy.hpp>
#include <echelon/local_accessor.hpp>
namespace ec = echelon;
using shape = decltype(ec::grid_dims(1) & ec::cluster_dims<2>() & ec::block_dims<48>());
__global__ void k(shape h, __half* out, ec::local_accessor<__half, 48> tile) {
  static_assert(h.count(ec::warp, ec::cluster) == 4);
  out[h.rank()] = tile.remote(1)[ec::block.rank(ec::thread)];
})"),
             says(".entry", "mapa"));
}

TEST_CASE_METHOD(fresh_cache, "line information names a file in the cache that holds the source") {
  const std::string source = "__global__ void k(int* x) { *x = 1; }\n";
  const std::string ptx = ptx_of(source, {.lineinfo = true, .name = "../x"});
  const std::size_t start = ptx.find(cache.string());
  REQUIRE(start != std::string::npos);
  const fs::path file = ptx.substr(start, ptx.find('"', start) - start);
  CHECK(text_of(file) == source);
  CHECK(file.parent_path() == cache / "jit");
  CHECK(std::distance(fs::directory_iterator(path), {}) == 1);

  fs::remove(file);
  ptx_of(source, {.lineinfo = true, .name = "../x"});
  CHECK(text_of(file) == source);
}

TEST_CASE_METHOD(fresh_cache, "line information takes a quote in any folder or name") {
  const fs::path odd = path / "say \"so\"";
  save(odd / "store.h", "__device__ void store(int* x) { *x = 1; }");
  save(odd / "main.cu", "#include \"store.h\"\n__global__ void k(int* x) { store(x); }");
  for (const jit::cache_options& where :
       {jit::cache_options{cache}, {odd / "cache"}, {.enabled = false}}) {
    jit::set_cache_options(where);
    CHECK_NOTHROW(jit::program::from_file(odd / "main.cu", {.lineinfo = true}).kernel("k"));
    CHECK_NOTHROW(
        jit::program("__global__ void k() {}", {.lineinfo = true, .name = "a\"b.cu"}).kernel("k"));
  }
}

TEST_CASE_METHOD(fresh_cache, "a deep expression compiles on a thread with a small stack") {
  static std::string sum;
  sum = "p[0]";
  for (int depth = 0; depth < 300; ++depth) sum.insert(0, "fmaf(").append(", p[1], 2.F)");
  const auto compile = [](void* size) -> void* {
    *static_cast<std::size_t*>(size) =
        ptx_of("__global__ void k(float* p) { *p = " + sum + "; }", {.no_cache = true}).size();
    return nullptr;
  };
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 20);
  for (const int workers : {0, 2}) {
    jit::set_workers(workers);
    std::size_t size = 0;
    pthread_t thread{};
    REQUIRE(pthread_create(&thread, &small, compile, &size) == 0);
    pthread_join(thread, nullptr);
    CHECK(size > 3000);
  }
  pthread_attr_destroy(&small);
}

TEST_CASE("a cuda_error says whose code it carries") {
  const auto api_of = [](auto status) -> std::optional<ec::cuda_api> {
    try {
      ec::check(status);
    } catch (const ec::cuda_error& failure) {
      if (failure.code() == 1) return failure.api();
    }
    return {};
  };
  CHECK(api_of(CUDA_ERROR_INVALID_VALUE) == ec::cuda_api::driver);
  CHECK(api_of(cudaErrorInvalidValue) == ec::cuda_api::runtime);
  CHECK(api_of(NVRTC_ERROR_OUT_OF_MEMORY) == ec::cuda_api::nvrtc);
  CHECK(api_of(NVJITLINK_ERROR_UNRECOGNIZED_OPTION) == ec::cuda_api::nvjitlink);
}

TEST_CASE("check takes the statuses of NVRTC and nvJitLink") {
  CHECK_NOTHROW(ec::check(NVRTC_SUCCESS));
  CHECK_THROWS_WITH(ec::check(NVRTC_ERROR_INVALID_OPTION),
                    says("NVRTC_ERROR_INVALID_OPTION", "program.cpp"));
  CHECK_THROWS_WITH(ec::check(NVJITLINK_ERROR_MISSING_ARCH), says("NVJITLINK_ERROR_MISSING_ARCH"));
  CHECK_THAT(stderr_of([] { CHECK(!ec::check_no_throw(NVJITLINK_ERROR_INTERNAL)); }),
             says("INTERNAL"));
}
