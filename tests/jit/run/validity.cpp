// When the cache may answer, and when it must not.
#include <thread>

#include "support/jit.hpp"

namespace {

constexpr auto sized = "template <class T> __global__ void k(T* x) { int spare; *x = 1; }";
constexpr auto nested = "#include <outer.h>\n__device__ int value = VALUE;";

bool hits(const jit::program_options& options = {}, code_type form = code_type::cubin) {
  return jit::program(sized, options).compile(form, {"k<size_t>"}).from_cache();
}

}  // namespace

TEST_CASE_METHOD(fresh_cache, "an entry holds the code, the log and the lowered names") {
  const auto compile = [] { return jit::program(sized).compile(code_type::cubin, {"k<size_t>"}); };
  const jit::object_code first = compile();
  const jit::cache_statistics before = jit::get_cache_statistics();
  CHECK(!first.from_cache());
  CHECK(compile().from_cache());
  forget_memory();
  const jit::object_code stored = compile();
  CHECK(stored.from_cache());
  CHECK(stored.bytes() == first.bytes());
  CHECK(stored.log() == first.log());
  CHECK(stored.lowered_name("k<size_t>") == "_Z1kImEvPT_");
  CHECK(builds() == before.builds);
  CHECK(jit::get_cache_statistics().memory_hits == before.memory_hits + 1);
  CHECK(jit::get_cache_statistics().disk_hits == before.disk_hits + 1);
}

TEST_CASE_METHOD(fresh_cache, "another option, target, form or name is compiled anew") {
  CHECK(!hits());
  CHECK(!hits({.fma = false}));
  CHECK(!hits({.arch = "sm_90a"}));
  CHECK(!hits({.define_macro = {"A=1"}}));
  CHECK(!hits({}, code_type::ptx));
  CHECK(!jit::program(sized).compile(code_type::cubin, {"k<int>"}).from_cache());
  CHECK(hits(jit::program_options::parse("-D A=1")));
  CHECK(!hits({.no_cache = true}));
  CHECK(!hits({.no_cache = true}));
  jit::set_default_options({.arch = "sm_90", .ftz = true});
  CHECK(!hits());
}

TEST_CASE_METHOD(fresh_cache, "an edit to a nested header is seen, whatever its size and time") {
  const jit::program_options options{.include_path = {path}};
  save(path / "outer.h", "#include \"deep/inner.h\"\n");
  save(path / "deep/inner.h", "#define VALUE 1\n");
  const auto saved_at = fs::last_write_time(path / "deep/inner.h");
  CHECK_THAT(ptx_of(nested, options), says("value = 1"));
  for (const std::string value : {"2", "3"}) {
    save(path / "deep/inner.h", "#define VALUE " + value + '\n');
    fs::last_write_time(path / "deep/inner.h", saved_at);
    if (value == "3") forget_memory();
    CHECK_THAT(ptx_of(nested, options), says("value = " + value));
  }
  save(path / "deep/inner.h", "#define VALUE 3\n");
  save(path / "unread.h", "");
  CHECK(jit::program(nested, options).compile(code_type::ptx).from_cache());
  fs::remove(path / "deep/inner.h");
  CHECK_THROWS_WITH(ptx_of(nested, options), says("inner.h"));
}

TEST_CASE_METHOD(fresh_cache, "a new header that would be found first is seen") {
  const jit::program_options options{.include_path = {path / "first", path / "second"}};
  save(path / "second/outer.h",
       "#if __has_include(<extra.h>)\n#define VALUE 3\n#else\n#define VALUE 1\n#endif\n");
  CHECK_THAT(ptx_of(nested, options), says("value = 1"));
  save(path / "second/extra.h", "");
  CHECK_THAT(ptx_of(nested, options), says("value = 3"));
  save(path / "first/outer.h", "#define VALUE 2\n");
  CHECK_THAT(ptx_of(nested, options), says("value = 2"));
}

TEST_CASE_METHOD(fresh_cache, "a file that only a header in memory includes is watched too") {
  jit::program program(nested, {.include_path = {path}});
  program.add_header("outer.h", "#include <inner.h>\n");
  for (const std::string value : {"4", "5"}) {
    save(path / "inner.h", "#define VALUE " + value + '\n');
    CHECK_THAT(std::string(program.compile(code_type::ptx).bytes()), says("value = " + value));
  }
}

TEST_CASE_METHOD(fresh_cache, "a #line that names no file does not keep a result out") {
  const jit::program program("#include <h>\n#line 7 \"model.py\"\n__device__ int value;",
                             {.include_path = {path}});
  save(path / "h", "");
  program.compile(code_type::ptx);
  forget_memory();
  CHECK(program.compile(code_type::ptx).from_cache());
}

TEST_CASE_METHOD(fresh_cache, "threads that ask for the same thing compile it once") {
  const std::uint64_t before = builds();
  {
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (int thread = 0; thread < 8; ++thread) {
      threads.emplace_back([thread] { hits({.fma = thread % 2 == 0}); });
    }
  }
  CHECK(builds() == before + 2);
}

TEST_CASE_METHOD(fresh_cache, "a cache that is off stores nothing") {
  jit::set_cache_options({.directory = cache, .enabled = false});
  CHECK(!hits());
  CHECK(!hits());
  CHECK(!fs::exists(cache));
}
