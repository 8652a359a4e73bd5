// The cache's files: their format, damage to them, their bounds and a directory that fails.
#define TEST_INTERNALS
#include <sys/resource.h>
#include <sys/wait.h>

#include "jit/store/disk_store.hpp"
#include "jit/tools/installation.hpp"
#include "support/jit.hpp"

namespace {

using namespace ec::detail;

jit::object_code compile(int value = 0) {
  return jit::program("__device__ int value = " + std::to_string(value) + ';')
      .compile(code_type::cubin);
}

/// Compiles twice, and expects one warning.
void check_warns_once(const says& cause) {
  const std::string warnings = stderr_of([] {
    CHECK(!compile(1).bytes().empty());
    CHECK(!compile(2).bytes().empty());
  });
  CHECK_THAT(warnings, says("cannot store in the cache") && cause);
  CHECK(std::ranges::count(warnings, '\n') == 1);
}

}  // namespace

TEST_CASE("records of format 1 stay readable") {
  const std::string key(32, 'a');
  const auto read = [&](const char* name) {
    return decode_record(key, text_of(fs::path(SOURCE_DIR) / "tests/jit/store/format-1" / name))
        .value_or(record());
  };
  record dependencies;
  const artifact made = to_artifact(read("code.record"), &dependencies).value_or(artifact());
  CHECK(made.bytes == std::string("by\0tes", 6));
  CHECK(made.log == "a log\n");
  CHECK(made.lowered_names.at("k<int>") == "_Z1kIiEvv");
  CHECK(dependencies.at(0) == "inner.h");
  CHECK(read("tuning.record") == record{"tuning", "kernels", "0.25", "0"});
}

TEST_CASE("any cut or changed byte makes a record unreadable") {
  const record fields{"code", "", "3:a", std::string(1, '\0')};
  const std::string whole = encode_record("key", fields);
  CHECK(decode_record("key", whole) == fields);
  CHECK(!decode_record("other", whole));
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 1;
    CHECK(!decode_record("key", changed));
    CHECK(!decode_record("key", whole.substr(0, at)));
  }
}

TEST_CASE_METHOD(fresh_cache, "a damaged entry is compiled again and replaced") {
  const std::string expected(compile().bytes());
  const fs::path entry = records().at(0);
  const std::string whole = text_of(entry);
  for (const std::string& damaged :
       {whole.substr(0, whole.size() / 2), std::string(whole).replace(whole.size() / 2, 4, "oops"),
        std::string(whole).replace(0, 9, "echelon 2"), std::string()}) {
    save(entry, damaged);
    forget_memory();
    const jit::object_code code = compile();
    CHECK(!code.from_cache());
    CHECK(code.bytes() == expected);
    CHECK(text_of(entry) == whole);
  }
}

TEST_CASE_METHOD(fresh_cache, "another version of the compiler has entries of its own") {
  CHECK(!compile().from_cache());
  // Only one NVRTC can be loaded, so the test changes what is known of it.
  std::string& identity = const_cast<toolkit&>(loaded_toolkit()).nvrtc.identity;
  CHECK_THAT(identity, says("NVRTC " + std::to_string(CUDA_VERSION / 1000)));
  identity += '+';
  CHECK(!compile().from_cache());
  identity.pop_back();
  CHECK(compile().from_cache());
}

TEST_CASE_METHOD(fresh_cache, "the size is bounded, and the least recently used goes first") {
  compile(1);
  const std::uintmax_t size = fs::file_size(records().at(0));
  const jit::cache_options three{.directory = cache, .max_bytes = size * 7 / 2};
  save(cache / "jit/notes.txt", "not echelon's");
  for (const int value : {2, 3, 1, 4}) {
    jit::set_cache_options(three);
    compile(value);
  }
  CHECK(records().size() == 3);
  CHECK(fs::exists(cache / "jit/notes.txt"));
  forget_memory();
  for (const int value : {1, 3, 4, 2}) CHECK(compile(value).from_cache() == (value != 2));
}

TEST_CASE_METHOD(fresh_cache, "the directory is made private, and one that is not is not trusted") {
  compile();
  CHECK(fs::status(cache / "jit").permissions() == fs::perms::owner_all);
  fs::permissions(cache / "jit", fs::perms::all);
  forget_memory();
  check_warns_once(says("mode 700"));
  CHECK(!compile().from_cache());
}

TEST_CASE_METHOD(fresh_cache, "a directory that cannot be made costs one warning") {
  save(cache, "a file in the way");
  check_warns_once(says(cache.string()));
}

TEST_CASE_METHOD(fresh_cache, "a limit on the size of files costs one warning, and no signal") {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{600, usual.rlim_max};
  const std::string warnings = stderr_of([&] {
    setrlimit(RLIMIT_FSIZE, &small);
    compile(1);
    compile(2);
    setrlimit(RLIMIT_FSIZE, &usual);
  });
  CHECK_THAT(warnings, says("cannot store in the cache", "too large"));
  CHECK(std::ranges::count(warnings, '\n') == 1);
  CHECK(!fs::exists(cache));
}

TEST_CASE_METHOD(fresh_cache, "a directory that has become read-only is called so") {
  compile();
  const bool is_root = geteuid() == 0;
  const uid_t user = is_root ? 65534 : geteuid();
  fs::permissions(path, fs::perms::all);
  for (const fs::path& own : {cache, cache / "jit", cache / "jit/usage"}) {
    REQUIRE(chown(own.c_str(), user, static_cast<gid_t>(-1)) == 0);
    fs::permissions(own, fs::perms::owner_write, fs::perm_options::remove);
  }
  const std::string warning = stderr_of([&] {
    const disk_store disk(jit::get_cache_options());
    CHECK(seteuid(user) == 0);
    disk.store("key", {"field"});
    CHECK(seteuid(getuid()) == 0);
  });
  CHECK_THAT(warning, says("cannot store in the cache", "Permission denied"));
  for (const fs::path& own : {cache, cache / "jit"}) fs::permissions(own, fs::perms::owner_all);
}

TEST_CASE_METHOD(fresh_cache, "a new process sees an edit deep in the toolkit's headers") {
  save(path / "toolkit/top.h", "#include <below/deep.h>\n");
  const auto in_new_process = [&] {
    const pid_t child = fork();
    if (child == 0) {
      const_cast<toolkit&>(loaded_toolkit()).headers.directories = {path / "toolkit"};
      const jit::object_code code = with_value("#include <top.h>");
      _exit(value_in(code) + (code.from_cache() ? 100 : 0));
    }
    int status = -1;
    waitpid(child, &status, 0);
    return WEXITSTATUS(status);
  };
  for (const int value : {1, 2}) {
    save(path / "toolkit/below/deep.h", "#define V " + std::to_string(value));
    CHECK(in_new_process() == value);
    CHECK(in_new_process() == 100 + value);
  }
}
