// Headers on disk, as people really keep them.
#include <sys/stat.h>

#include "support/jit.hpp"

namespace {

struct headers : fresh_cache {
  jit::program_options options{.include_path = {path}};

  [[nodiscard]] int value_of(const std::string& lines) const {
    return value_in(with_value(lines, options));
  }
};

}  // namespace

TEST_CASE_METHOD(headers, "a header in any saved form is the clean one, to the cache too") {
  const std::vector<std::pair<std::string, std::string>> forms{
      {"", "\n"}, {"", "\r\n"}, {"", "\r"}, {"\xEF\xBB\xBF", "\n"}, {"\xEF\xBB\xBF", "\r\n"}};
  for (const auto& [mark, end] : forms) {
    const auto write = [&](const char* name, std::initializer_list<const char*> lines) {
      std::string text = mark;
      for (const char* line : lines) text += line + end;
      save(path / name, text);
    };
    write("p/a.h", {"// first", "#include \\", " \"u.h\""});
    write("q/a.h", {"#include \"u.h\""});
    write("p/u.h", {"#pragma once", "#define P \\", " 1"});
    write("q/u.h", {"#pragma once", "#define Q __LINE__", "enum { third = Q };"});
    const jit::object_code code =
        with_value("#include <p/a.h>\n#include <q/a.h>\n#define V P + third", options);
    CHECK(value_in(code) == 4);
    CHECK(code.from_cache() == (mark + end != "\n"));
  }
}

TEST_CASE_METHOD(headers,
                 "a folder of any name serves, and the same bytes in another one are a hit") {
  bool seen = false;
  for (const char* name :
       {"plain", "caf\xE9", "a \"b\"", "back\\slash", "a>b", "-I,x=y", "trailing/"}) {
    save(path / name / "a.h", "#include \"b.h\"\nstatic_assert(V == 5);");
    save(path / name / "b.h", "#define V 5");
    CAPTURE(name);
    const jit::object_code code = with_value("#include <a.h>", {.include_path = {path / name}});
    CHECK(value_in(code) == 5);
    CHECK(code.from_cache() == std::exchange(seen, true));
  }
  save(path / "star*/a.h", "/*\n#include <a.h>\n*/\n#define V 6");
  CHECK(value_in(with_value("#include <a.h>", {.include_path = {path / "star*"}})) == 6);
}

TEST_CASE_METHOD(headers,
                 "messages, __FILE__ and line information name the user's own file and line") {
  for (const char* folder : {"first", "second"}) {
    const fs::path file = path / folder / "a.h";
    options.include_path = {path / folder};
    save(path / folder / "b.h", "");
    const auto ptx = [&](const std::string& line, bool lineinfo = false) {
      save(file, "#include \"b\\\n.h\"\n" + line);
      options.lineinfo = lineinfo;
      return jit::program("#include <a.h>", options).compile(code_type::ptx);
    };
    CHECK_THROWS_WITH(ptx("oops"), says(file.string() + "(3): error"));
    CHECK_THAT(ptx("__global__ void k() { int spare; }").log(),
               says(file.string() + "(3): warning"));
    CHECK(value_in(ptx("__device__ int value = sizeof(__FILE__);")) ==
          static_cast<int>(file.string().size() + 1));
    CHECK_THAT(std::string(ptx("__global__ void k() {}", true).bytes()),
               says(file.string(), ".loc\t1 3 0"));
  }
}

TEST_CASE_METHOD(headers,
                 "line information changes no choice of header, whatever the cache holds") {
  save(path / "cfg.h", "#define V 1");
  save(path / "i/cfg.h", "#define V 2");
  for (const std::uint64_t bytes : {1U << 30, 100U}) {
    jit::set_cache_options({.directory = cache / std::to_string(bytes), .max_bytes = bytes});
    const auto value = [&](const char* lines) {
      return value_in(with_value(
          lines, {.include_path = {path / "i"}, .lineinfo = true, .name = path / "main.cu"}));
    };
    stderr_of([&] {
      CHECK(value("#include <cfg.h>\n#include <echelon/local_accessor.hpp>") == 2);
      CHECK(value("#include \"cfg.h\"") == 1);
    });
  }
}

TEST_CASE_METHOD(headers, "links to one header are one header, until they are not") {
  save(path / "a.h", "#pragma once\n#ifdef V\n#undef V\n#define V 2\n#else\n#define V 1\n#endif\n");
  const std::string both = "#include <a.h>\n#include <far/b.h>";
  fs::create_directory(path / "far");
  for (int round = 0; round < 2; ++round) {
    fs::create_symlink("../a.h", path / "far/b.h");
    CHECK(value_of(both) == 1);
    fs::remove(path / "far/b.h");
    fs::copy_file(path / "a.h", path / "far/b.h");
    CHECK(value_of(both) == 2);
    fs::remove(path / "far/b.h");
  }
}

TEST_CASE_METHOD(headers, "include_next, pre_include and no_source_include find what NVRTC would") {
  save(path / "one/a.h", "#include_next <a.h>\n#define V W + 1");
  save(path / "two/a.h", "#include \"b.h\"");
  save(path / "two/b.h", "#define W 10");
  save(path / "one/b.h", "#define W 20");
  options.include_path = {path / "one", path / "two"};
  CHECK(value_of("#include <a.h>") == 11);
  options.pre_include = {"a.h"};
  CHECK(value_of("") == 11);
  options.no_source_include = true;
  CHECK(value_of("") == 21);
}

TEST_CASE_METHOD(headers,
                 "include_next starts again in a header that was found beside its includer") {
  save(path / "one/a.h",
       "#ifdef SEEN\n#define W 10\n#endif\n#define SEEN\n#if "
       "__has_include_next(<a.h>)\n#include_next <a.h>\n#endif");
  save(path / "two/a.h",
       "#ifndef W\n#define W 20\n#endif\n#define V W\n#if "
       "__has_include_next(<a.h>)\n#error\n#endif");
  options = {.include_path = {path / "one", path / "two"}, .name = path / "main.cu"};
  CHECK(value_of("#include \"one/a.h\"") == 10);
  CHECK(value_of("#include <a.h>") == 20);
  CHECK(with_value("#include <a.h>", options).log().empty());
}

TEST_CASE_METHOD(headers, "the toolkit's headers find the user's, and an edit to those is seen") {
  const std::string source = "#include <cuda.h>";  // it includes two of the C library's
  save(path / "stdlib.h", "");
  options.device_as_default_execution_space = true;
  for (const int value : {1, 2}) {
    save(path / "stdint.h",
         "using uint32_t = unsigned; using uint64_t = unsigned long;\n#define V " +
             std::to_string(value));
    CHECK(value_of(source) == value);
    forget_memory();
    CHECK(with_value(source, options).from_cache());
  }
}

TEST_CASE_METHOD(headers,
                 "a directive in a string stays text, and one that is not reached does no harm") {
  save(path / "a.h", "");
  save(path / "utf16.h", std::string("\xFF\xFEi\0", 4));
  mkfifo((path / "pipe.h").c_str(), 0600);
  CHECK(value_of("// R\"(\n#include \"a.h\"\nconstexpr char text[] = R\"x(\n#include "
                 "\"a.h\"\n)x\";\n#define V sizeof text") == 17);
  CHECK(value_of("#if 0\n#include <utf16.h>\n#include <pipe.h>\n#include "
                 "<absent.h>\n#endif\n#define V 1") == 1);
  CHECK_THROWS_WITH(value_of("#include <utf16.h>"), says("utf16.h", "NUL", "UTF-16"));
  CHECK_THROWS_WITH(value_of("#include <pipe.h>"), says("pipe.h", "no regular file"));
}

TEST_CASE_METHOD(headers, "an include cycle ends, and includes past the limits are refused") {
  save(path / "own/guarded.h",
       "#pragma once\n#include \"../own/guarded.h\"\n#include \"here/guarded.h\"\n#define V 1");
  fs::create_directory_symlink(".", path / "own/here");
  CHECK(value_of("#include <own/guarded.h>") == 1);
  save(path / "loop.h", "#include \"loop.h\"\n");
  CHECK_THROWS_WITH(value_of("#include <loop.h>"), says("includes itself"));

  for (int depth = 1; depth <= 2001; ++depth)
    save(path / "deep" / std::to_string(depth), "#include \"" + std::to_string(depth + 1) + '"');
  CHECK_THROWS_WITH(value_of("#include <deep/1>"), says("depth of 2001", "limit is 2000"));
  save(path / "huge.h", "");
  fs::resize_file(path / "huge.h", std::uintmax_t{1} << 30);
  CHECK_THROWS_WITH(value_of("#include <huge.h>"), says("huge.h", "256 MiB"));
}

TEST_CASE_METHOD(headers,
                 "many headers in many folders give a small record, and the first of a name wins") {
  std::string lines;
  options.include_path.clear();
  for (int folder = 0; folder < 100; ++folder) {
    const std::string name = std::to_string(folder);
    options.include_path.push_back(path / name);
    save(path / name / (name + ".h"), "#undef V\n#define V " + name);
    lines += "#include <" + name + ".h>\n";
  }
  CHECK(value_of(lines) == 99);
  CHECK(fs::file_size(records().at(0)) < 1000);
  save(path / "50/99.h", "#undef V\n#define V 7");
  CHECK(value_of(lines) == 7);
}

TEST_CASE_METHOD(headers, "a header that is added later reaches no copy of the program") {
  jit::program program("#include <h>\n__device__ int value = V;");
  const jit::program copy = program.add_header("h", "#define V 1");
  program.add_header("h", "#define V 2");
  CHECK(value_in(copy.compile(code_type::ptx)) == 1);
  CHECK(value_in(program.compile(code_type::ptx)) == 2);
}
