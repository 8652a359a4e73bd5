// Fields, pairs and flag strings, and what each refuses.
#include <cstdlib>

#include "support/jit.hpp"

using jit::linker_options;
using jit::program_options;
using flags = std::vector<std::string>;

TEST_CASE("fields, pairs and flags reach the same value") {
  const program_options typed{.define_macro = {"N=4"}, .fma = true, .max_register_count = 64};
  CHECK(program_options::from({{"fmad", "true"}, {"maxrregcount", "64"}, {"D", "N=4"}}) == typed);
  CHECK(program_options::from(
            {{"fma", "1"}, {"max_register_count", " 64 "}, {"define_macro", "N=4"}}) == typed);
  CHECK(program_options::parse("--fmad=true -DN=4 --maxrregcount=64") == typed);
  CHECK(program_options::parse("-fma=1 --define-macro N=4 -maxrregcount 64") == typed);
  CHECK(linker_options::parse("--fmad=false -lto -O3") ==
        linker_options{.fma = false, .link_time_optimization = true, .optimization_level = 3});
  CHECK(linker_options::from({{"dlto", ""}}) == linker_options{.link_time_optimization = true});
}

TEST_CASE("each back end gets its own spelling, and an unset field emits nothing") {
  const program_options options{.arch = "90a", .fma = false};
  CHECK(options.to_flags(jit::backend::nvrtc) ==
        flags{"--gpu-architecture=sm_90a", "--fmad=false"});
  CHECK(options.to_flags(jit::backend::nvjitlink) == flags{"-arch=sm_90a", "-fma=0"});
  CHECK(options.to_flags(jit::backend::nvvm) == flags{"-arch=compute_90a", "-fma=0"});
  CHECK(program_options{}.to_flags().empty());
  CHECK(linker_options{}.to_flags().empty());
}

TEST_CASE("flags parse as people type and save them") {
  const program_options typed{.define_macro = {"A=1"},
                              .extra_flags = {"--next-year=3"},
                              .include_path = {"my dir"},
                              .use_fast_math = true};
  for (const char* text : {R"(-I "my dir" -D A=1 --use_fast_math --next-year=3)",
                           "  -I'my dir'   -DA=1\r\n--use_fast_math\t--next-year=3\r\n",
                           "\xEF\xBB\xBF-Imy\\ dir \\\r\n  -D\xC2\xA0"
                           "A=1 \\\n -use_fast_math --next-year=3"}) {
    CAPTURE(text);
    CHECK(program_options::parse(text) == typed);
  }
  CHECK(program_options::parse(" \n") == program_options{});
  CHECK(program_options::parse("--next-year 3 -G").to_flags() ==
        flags{"--device-debug", "--next-year", "3"});
  CHECK(program_options::parse("-Xptxas -v,-O2").ptxas_options == flags{"-v", "-O2"});
}

TEST_CASE("a wrong name or value is refused, with the nearest name or the expected value") {
  CHECK_THROWS_WITH(program_options::from({{"fmadd", "true"}}), says("fmadd", "nearest is fmad"));
  CHECK_THROWS_WITH(program_options::parse("--maxrregcount=lots"), says("lots", "whole number"));
  CHECK_THROWS_WITH(program_options::parse("--maxrregcount=4294967360"), says("from 1 to 255"));
  CHECK_THROWS_WITH(program_options::parse("--ftz=maybe"), says("true or false"));
  CHECK_THROWS_WITH(program_options::parse("-arch=hopper"), says("hopper", "sm_90"));
  CHECK_THROWS_WITH(program_options::parse("-I"), says("include_path", "not empty"));
  CHECK_THROWS_WITH(program_options::parse("-I my dir"), says("\"dir\"", "quotes"));
  CHECK_THROWS_WITH(program_options::parse("-I \"my dir"), says("inside the quote"));
  CHECK_THROWS_WITH(program_options::parse(std::string("-\0G\0", 4)), says("NUL", "UTF-16"));
  CHECK_THROWS_WITH(program_options::parse(std::string(2 << 20, ' ')), says("limit"));
  CHECK_THROWS_WITH(program_options{.define_macro = {"A=1\n#error"}}.to_flags(), says("one line"));
}

TEST_CASE("a field that a back end cannot apply is refused by name") {
  CHECK_THROWS_WITH(program_options{.define_macro = {"A"}}.to_flags(jit::backend::nvjitlink),
                    says("nvJitLink", "define_macro"));
  CHECK_THROWS_WITH(program_options{.max_register_count = 32}.to_flags(jit::backend::nvvm),
                    says("libNVVM", "max_register_count"));
  CHECK_THROWS_WITH(linker_options{.kernels_used = {"k"}}.to_flags(jit::backend::nvrtc),
                    says("NVRTC", "kernels_used"));
}

TEST_CASE("options that contradict each other are refused, naming both") {
  const program_options options{.extra_flags = {"--ftz=true"}, .ftz = false};
  CHECK_THROWS_WITH(options.to_flags(), says("ftz = false", "--ftz=true in extra_flags"));
  CHECK_THROWS_WITH(jit::program("", options), says("ftz = false", "--ftz=true"));
  CHECK_THROWS_WITH(program_options::parse("-arch=sm_80 -arch=sm_90"), says("sm_80", "sm_90"));
  CHECK(program_options::parse("-ftz=1 --ftz=true").ftz == true);
}

TEST_CASE_METHOD(fresh_cache, "a program's own options win over the defaults") {
  jit::set_default_options({.arch = "sm_80", .define_macro = {"A=1", "B=2"}});
  constexpr auto source = "__device__ int value = A * 10 + B;";
  CHECK_THAT(ptx_of(source), says("sm_80", "value = 12"));
  CHECK_THAT(ptx_of(source, {.arch = "sm_90", .define_macro = {"A=3"}}),
             says("sm_90", "value = 32"));
  CHECK_THAT(ptx_of(source, {.extra_flags = {"-arch=sm_86"}}), says("sm_86"));
  CHECK_THROWS_WITH(jit::set_default_options({.max_register_count = -1}), says("-1"));
  CHECK(jit::default_options().arch == "sm_80");
}
