// A cache that is filled in one place and used, read-only, in another.
#include <unistd.h>

#include <map>

#include "support/jit.hpp"

namespace {

struct shipping : fresh_cache {
  fs::path shipped = path / "shipped";

  shipping() {
    for (const char* machine : {"built", "deployed"}) {
      save(path / machine / "inc/value.h", "#include <cstdint>\n#define V INT8_MAX\n");
      save(path / machine / "placed.cu",
           "#include <cassert>\n#include <value.h>\n__device__ int value = V;\n"
           "__global__ void k(int x) { int unused; assert(x); }");
    }
  }

  /// One of each kind of entry. Returns how many were built.
  std::uint64_t build_all(const char* machine) const {
    const std::uint64_t before = builds();
    const jit::program_options options{.include_path = {path / machine / "inc"}};
    const jit::program placed = jit::program::from_file(path / machine / "placed.cu", options);
    std::ignore = placed.kernel<void(int)>("k");
    std::ignore = jit::link({placed.compile(code_type::ptx)});
    ptx_of("__global__ void bare() {}", {.lineinfo = true});
    jit::program("struct f { __device__ void operator()(auto) const {} };")
        .specialize("f")
        .compile(ec::block_dims(32));
    return builds() - before;
  }

  /// As another user's, where this one can give files away.
  void ship() const {
    fs::rename(cache, shipped);
    fs::permissions(shipped / "jit", fs::perms::others_read | fs::perms::others_exec,
                    fs::perm_options::add);
    std::ignore = chown((shipped / "jit").c_str(), 65534, 65534);
    start_deployed();
  }

  void start_deployed() const {
    jit::set_cache_options({.directory = cache, .read_only_directories = {shipped}});
  }

  [[nodiscard]] auto contents() const {
    std::map<fs::path, std::pair<std::string, fs::file_time_type::rep>> all;
    for (const fs::directory_entry& file : fs::directory_iterator(shipped / "jit"))
      all[file] = {text_of(file), file.last_write_time().time_since_epoch().count()};
    return all;
  }
};

}  // namespace

TEST_CASE_METHOD(shipping, "a shipped cache is hit from another folder, and never written") {
  CHECK(build_all("built") == 5);
  ship();
  fs::remove_all(path / "built");
  const auto before = contents();
  for (int run = 0; run < 2; ++run) {
    start_deployed();
    CHECK(build_all("deployed") == 0);
    CHECK(records().empty());
  }

  // What differs is compiled, into the user's own cache, and the rest is still a hit.
  save(path / "deployed/inc/value.h", "#include <cstdint>\n#define V 3\n");
  CHECK(build_all("deployed") == 3);
  start_deployed();
  CHECK(build_all("deployed") == 0);
  CHECK((contents() == before));
}

TEST_CASE_METHOD(shipping, "a damaged entry in a shipped cache is passed over and left") {
  const auto code = [] { return with_value("#include <cstdint>\n#define V INT8_MAX"); };
  code();
  ship();
  fs::copy(shipped, path / "whole", fs::copy_options::recursive);
  for (const fs::path& file : files_in(shipped, ".record")) {
    const std::string whole = text_of(file);
    save(file, whole.substr(0, whole.size() - 1));
    const auto before = contents();
    fs::remove_all(cache);
    start_deployed();
    CHECK(value_in(code()) == 127);
    CHECK((contents() == before));

    fs::remove_all(cache);
    jit::set_cache_options(
        {.directory = cache, .read_only_directories = {shipped, path / "whole"}});
    CHECK(code().from_cache());
    save(file, whole);
  }
}

TEST_CASE_METHOD(shipping, "a shipped cache that cannot be read gets one warning") {
  start_deployed();
  CHECK_THAT(stderr_of([] { with_value("#define V 1"); }), says("shipped cache", shipped.native()));
  CHECK(stderr_of([] { with_value("#define V 2"); }).empty());
  CHECK_THROWS_WITH(jit::set_cache_options({.read_only_directories = {""}}), says("empty path"));
}
