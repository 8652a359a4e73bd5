// The checks that are generated for a kernel's signature.
#define TEST_INTERNALS  // an import after <cuda_fp16.h> makes GCC 14 warn of attributes
#include <cuda_fp16.h>

#include "support/jit.hpp"

struct pair_of {
  int a;
  float b;
};

template <int Size>
struct wide {
  float weights[std::size_t{Size}];
  int count;
  float scale;
};

TEST_CASE_METHOD(fresh_cache,
                 "many kernels with structs, and sources with #line, compile cold and warm") {
  const std::string source =
      "#line 1 \"a.py\"\nstruct pair_of { int a; float b; };\n#line 1 \"b.py\"\n"
      "__global__ void a(pair_of) {}\n#line 1 \"c.py\"\n__global__ void b(pair_of) {}\n#include "
      "<vector_types.h>\n";
  const auto both = [&](const jit::program_options& options) {
    const std::uint64_t before = builds();
    for (const char* name : {"a", "b"})
      (void)jit::program(source, options).kernel<void(pair_of)>(name);
    return builds() - before;
  };
  CHECK(both({}) == 2);
  forget_memory();
  CHECK(both({}) == 0);
  CHECK(both({.fdevice_time_trace = path / "trace"}) == 2);
  CHECK_THAT(text_of(path / "trace.json"), says("traceEvents"));
}

TEST_CASE_METHOD(fresh_cache, "members that have changed places are seen, also after long arrays") {
  const auto check = []<int Size>(const wide<Size>&) {
    const auto compile = [](const std::string& members) {
      (void)jit::program("template <int N> struct wide { float weights[N]; " + members +
                         "}; __global__ void k(wide<" + std::to_string(Size) + ">) {}")
          .kernel<void(wide<Size>)>("k");
    };
    CHECK_NOTHROW(compile("int count; float scale;"));
    CHECK_THROWS_WITH(compile("float scale; int count;"), says("disagree on the layout of wide"));
  };
  check(wide<1>{});
  check(wide<64>{});
  check(wide<1021>{});
  check(wide<5000>{});
}

TEST_CASE_METHOD(fresh_cache, "a signature is checked in each dialect") {
  const auto compile = [](const char* standard, const std::string& members) {
    (void)jit::program("struct pair_of { " + members + " }; __global__ void k(pair_of) {}",
                       {.standard = standard})
        .kernel<void(pair_of)>("k");
  };
  for (const char* standard : {"c++11", "14", "c++17", "c++20"}) {
    CHECK_NOTHROW(compile(standard, "int a; float b;"));
    CHECK_THROWS_WITH(compile(standard, "int a; double b;"), says("disagree"));
  }
  CHECK_THROWS_WITH(compile("c++17", "float b; int a;"), says("disagree"));
}

TEST_CASE_METHOD(fresh_cache, "a pair of halves can be in a signature") {
  const jit::program program(
      "#include <cuda_fp16.h>\n__global__ void k(__half2, const __half2*) {}");
  CHECK_NOTHROW(program.kernel<void(__half2, const __half2*)>("k"));
}
