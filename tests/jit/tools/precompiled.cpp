// A specialisation's shapes share a precompiled header, whatever happens around the process.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "support/jit.hpp"

struct __half;  // NOLINT(bugprone-reserved-identifier): CUDA's

namespace {

struct shapes : fresh_cache {
  fs::path temporary = path / "tmp";
  fs::path usual = fs::temp_directory_path();
  jit::program program{
      "#include <noisy.h>\nstruct f { __device__ void operator()(auto h) const { "
      "static_assert(h.count(echelon::thread, echelon::block) != 13, \"unlucky\"); } };",
      {.include_path = {path}}};
  int threads = 0;

  shapes() {
    save(path / "noisy.h", "#warning parsed\n");
    fs::create_directory(temporary);
    setenv("TMPDIR", temporary.c_str(), 1);
  }
  ~shapes() { setenv("TMPDIR", usual.c_str(), 1); }

  /// Whether the next shape had to read the header.
  bool parses() {
    return says("parsed").match(program.specialize("f").compile(ec::block_dims(++threads)).log());
  }
};

}  // namespace

TEST_CASE_METHOD(shapes, "the precompiled header outlasts a forked child and a failed shape") {
  CHECK(parses());
  CHECK(!parses());
  CHECK(fs::is_empty(temporary));
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    threads = 100;
    std::exit(parses() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(!parses());
  CHECK_THROWS_WITH(program.specialize("f").compile(ec::block_dims(13)),
                    says("unlucky") && !says("parsed"));
}

TEST_CASE_METHOD(shapes, "a worker's one header serves a source that has a generic lambda") {
  jit::set_workers(1);
  const auto kernel = jit::program(
                          "#include <noisy.h>\nstruct f { __device__ void operator()(auto h) "
                          "const { [](auto) {}(h); } };",
                          {.include_path = {path}})
                          .specialize("f");
  CHECK_THAT(kernel.compile_async(ec::block_dims(1)).get().log(), says("parsed"));
  CHECK_THAT(kernel.compile_async(ec::block_dims(2)).get().log(), !says("parsed"));
}

TEST_CASE_METHOD(fresh_cache,
                 "a child can compile though another thread was compiling at the fork") {
  const std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested()) ptx_of("__global__ void k() {}", {.no_cache = true});
  });
  for (int round = 0; round < 3; ++round) {
    for (const std::uint64_t before = builds(); builds() == before;) std::this_thread::yield();
    const pid_t child = fork();
    if (child == 0) {
      alarm(30);
      _exit(value_in(with_value("#define V 7")));
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK((WIFEXITED(status) && WEXITSTATUS(status) == 7));
  }
}

TEST_CASE_METHOD(shapes, "with no temporary folder, compiles are only slower") {
  CHECK(parses());
  fs::remove(temporary);
  CHECK(parses());
  CHECK(!ptx_of("#include <noisy.h>", {.include_path = {path}, .pch = true}).empty());
  setenv("TMPDIR", "/proc", 1);
  CHECK(parses());
  fs::create_directory(temporary);
  setenv("TMPDIR", temporary.c_str(), 1);
  CHECK(!parses());
}

TEST_CASE_METHOD(shapes, "a source that cannot be precompiled still compiles each shape, quietly") {
  const auto renamed =
      jit::program("#line 5 \"a.py\"\nstruct f { __device__ void operator()(auto) const {} };")
          .specialize("f");
  for (const int size : {1, 2}) CHECK(renamed.compile(ec::block_dims(size)).log().empty());
}

TEST_CASE_METHOD(fresh_cache, "a specialisation leaves out the small floats only if it uses none",
                 "[matrix]") {
  const auto with = [](const std::string& value, const jit::program_options& options = {}) {
    return jit::program(
        "#include <echelon/hierarchy.hpp>\n"
        "struct f { __device__ void operator()(auto, auto) const {} };\n"
        "__global__ void k(float* p) { *p = float(" +
            value + "); }",
        options);
  };
  const auto shape = ec::block_dims(1);
  float* const floats = nullptr;

  const auto either = with("0").specialize("f");
  CHECK(either.compile(shape, floats).bytes().find("6__half") == std::string_view::npos);
  CHECK_NOTHROW(either.compile(shape, static_cast<__half*>(nullptr)));

  save(path / "wraps.h",
       "#define NAME <cuda_fp8.h>\n#include NAME\n#define PASTE(a, b) a##b\n"
       "static_assert(cuda::std::numeric_limits<PASTE(ha, lf)>::digits == 11);");
  CHECK_NOTHROW(
      with("0", {.include_path = {path}, .pre_include = {"echelon/hierarchy.hpp", "wraps.h"}})
          .specialize("f")
          .compile(shape, floats));

  // Which of these come with echelon's headers depends on the toolkit.
  for (const char* value : {"half(1)", "__float2bfloat16(1)", "__NV_SATFINITE", "hsqrt(2.0f)"}) {
    CAPTURE(value);
    const auto compiles = [](auto compile) {
      try {
        return !compile().bytes().empty();
      } catch (const jit::compile_error&) {
        return false;
      }
    };
    const jit::program unasked = with(value);
    CHECK(compiles([&] { return unasked.specialize("f").compile(shape, floats); }) ==
          compiles([&] { return unasked.compile(code_type::ptx); }));
  }
}
