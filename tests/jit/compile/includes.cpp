// Finding out which headers a compile reads, from NVRTC's trace or from the text.
#include "jit/compile/header_trace.hpp"
#include "jit/compile/include_scan.hpp"
#include "support/jit.hpp"

namespace {

using paths = std::vector<std::string>;

struct scanned_folder : fresh_cache {
  ec::detail::nvrtc_job job{};

  std::optional<paths> scan(const std::string& source) {
    job.source = source;
    job.user_directories = {path / "user"};
    return ec::detail::scan_includes(job, {path / "toolkit"});
  }
};

}  // namespace

TEST_CASE("a trace that lists no header at all is not believed") {
  CHECK(!ec::detail::headers_in_trace(R"({"traceEvents":[{"name":"LibNVVM"}]})"));
  CHECK(ec::detail::headers_in_trace(
            R"({"traceEvents":[{"args":{"detail":"a.h"},"name":"Processing Header File"}]})") ==
        paths{"a.h"});
}

TEST_CASE_METHOD(scanned_folder, "the scan reads an #include however it is written") {
  save(path / "user/a.h", "");
  for (const char* const source :
       {"#include <a.h>", "int x;\r \t# include\"a.h\" // <b.h>\r", "%:include_next <a.h>",
        "#inc\\\r\nlude <a.h>", "/* a\n */ # /* b */ include /* c\n */ <a.h>",
        "\xEF\xBB\xBF#include <a.h>", "#if 0\n#include <a.h>\n#include <absent.h>\n#endif",
        "// say #include first\n#include <a.h>"}) {
    CAPTURE(source);
    CHECK(scan(source) == paths{path / "user/a.h"});
  }
}

TEST_CASE_METHOD(scanned_folder,
                 "the scan follows flags, memory and files that include themselves") {
  save(path / "user/flag.h", "#include \"../user/flag.h\"\n");
  save(path / "toolkit/deep/a.h", "#include \"b.h\"\n");
  save(path / "toolkit/deep/b.h", "");
  job.flags = {"--pre-include=flag.h"};
  job.headers = {{"memory.h", "#include <deep/a.h>\n"}};
  CHECK(scan("") == paths{path / "toolkit/../user/flag.h", path / "toolkit/deep/a.h",
                          path / "toolkit/deep/b.h", path / "user/../user/flag.h",
                          path / "user/flag.h"});
}

TEST_CASE_METHOD(scanned_folder, "the scan gives up where a user's macro names a header") {
  save(path / "user/a.h", "#include NAME\n");
  save(path / "toolkit/b.h", "#include NAME\n");
  CHECK(!scan("#include <a.h>"));
  CHECK(scan("#include <b.h>") == paths{path / "toolkit/b.h"});
}

TEST_CASE_METHOD(fresh_cache, "an edit to a header that a macro names is seen") {
  const jit::program_options options{.define_macro = {"NAME=<a.h>"}, .include_path = {path}};
  for (const std::string value : {"1", "2"}) {
    save(path / "a.h", "__device__ int value = " + value + ";\n");
    CHECK_THAT(ptx_of("#include NAME\n", options), says("value = " + value));
  }
}
