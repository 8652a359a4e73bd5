// Headers that macros name, and sources whose inputs cannot be known.
#include "support/jit.hpp"

namespace {

struct macros : fresh_cache {
  jit::program_options options{.include_path = {path}};

  /// The value, which a second compile must give too. `reason` is part of why that one is no hit.
  int value_of(const std::string& lines, const std::string& reason = "") const {
    const jit::object_code first = with_value(lines, options);
    forget_memory();
    const jit::object_code second = with_value(lines, options);
    CHECK(second.from_cache() == reason.empty());
    CHECK_THAT(first.why_not_cached(), says(reason));
    CHECK(value_in(first) == value_in(second));
    return value_in(second);
  }
};

}  // namespace

TEST_CASE_METHOD(macros, "a header that a macro names is cached, and an edit to it is seen") {
  options.define_macro = {"BY_FLAG=<a.h>", "BARE=a.h"};
  for (const int value : {1, 2}) {
    save(path / "a.h", "\xEF\xBB\xBF#define V " + std::to_string(value));
    CHECK(value_of("#include BY_FLAG") == value);
    CHECK(value_of("#define H \"a.h\"\n#include H") == value);
    CHECK(value_of("#define S(x) #x\n#define X(x) S(x)\n#include X(BARE)") == value);
  }
}

TEST_CASE_METHOD(macros, "a library that names the toolkit's headers through a macro is cached") {
  save(path / "library.h",
       "#define CUDA_STD_HEADER(header) <cuda/std/header>\n#include CUDA_STD_HEADER(cstdint)\n"
       "#ifdef USER_CONFIG\n#include USER_CONFIG\n#endif\n#define V sizeof(cuda::std::int16_t)\n");
  CHECK(value_of("#include <library.h>") == 2);
  save(path / "cuda/std/cstdint", "namespace cuda::std { using int16_t = char[7]; }");
  CHECK(value_of("#include <library.h>") == 7);
}

TEST_CASE_METHOD(macros, "a header that comes or goes is seen by each form of __has_include") {
  const auto testing = [](const std::string& test) {
    return "#define H \"o.h\"\n#if " + test + "\n#define V 2\n#else\n#define V 1\n#endif";
  };
  for (const int value : {1, 2, 1}) {
    value == 2 ? save(path / "o.h", "") : void(fs::remove(path / "o.h"));
    CHECK(value_of(testing("__has_include(\"o.h\")")) == value);
    CHECK(value_of(testing("__has_include(H)")) == value);
    CHECK(value_of("#define MY_HAS_INCLUDE(x) __has_include(x)\n" +
                   testing("MY_HAS_INCLUDE(<o.h>)")) == value);
    CHECK(
        value_of("#define MY_HAS_INCLUDE(x) __has_include(<x>)\n" + testing("MY_HAS_INCLUDE(o.h)"),
                 "cannot expand") == value);
    options.define_macro = {"BY_FLAG=__has_include(<o.h>)"};
    CHECK(value_of(testing("BY_FLAG"), "BY_FLAG") == value);
    options.define_macro = {};
    CHECK(value_of("#define HAS(x) __has_include(x)\n" + testing("HAS(H)"), "cannot expand") ==
          value);
  }
}

TEST_CASE_METHOD(macros, "where the inputs cannot be known, the code is right and says why") {
  save(path / "marked.h", "\xEF\xBB\xBF#pragma once\nstruct once {};");
  save(path / "p/a.h", "#define H \"u.h\"\n#include H\n");
  save(path / "q/a.h", "#include H\n");
  save(path / "p/u.h", "#define P 10\n");
  for (const int value : {1, 2}) {
    save(path / "name_1.h", "#include <marked.h>\n#define V " + std::to_string(value));
    CHECK(value_of("#include <marked.h>\n#define H(n) <name_##n.h>\n#include H(1)",
                   "H(1), which echelon cannot expand") == value);
    save(path / "q/u.h", "#define V P + " + std::to_string(value));
    CHECK(value_of("#include <p/a.h>\n#include <q/a.h>", "u.h stands for several headers") ==
          10 + value);
  }
}

TEST_CASE_METHOD(macros, "long chains of macros that name headers are cached, up to the limit") {
  const auto chain = [&](const std::string& folder, int count, bool is_one_macro) {
    for (int at = 0; at < count; ++at) {
      const std::string name = is_one_macro ? "NEXT" : "NEXT_" + std::to_string(at);
      save(path / folder / std::to_string(at), "#undef " + name + "\n#define " + name + " \"" +
                                                   std::to_string(at + 1) + "\"\n#include " + name +
                                                   '\n');
    }
    save(path / folder / std::to_string(count), "#define V 4\n");
    return "#include <" + folder + "/0>";
  };
  CHECK(value_of(chain("each", 1900, false)) == 4);
  CHECK(value_of(chain("one", 200, true)) == 4);
  CHECK(value_of(chain("more", 520, true), "limit of 500 definitions") == 4);
}

TEST_CASE_METHOD(macros, "a source that reads the clock is not cached") {
  save(path / "clock.h", "#define V sizeof(__DATE__)");
  CHECK(value_of("#define V sizeof(__TIME__)", "__TIME__") == 9);
  CHECK(value_of("#include <clock.h>", "__DATE__") == 12);
  CHECK(value_of("// no __TIME__ here\n#define V sizeof(\"__DATE__\")") == 9);
  options.no_cache = true;
  CHECK(value_of("#define V 1", "no_cache") == 1);
}
