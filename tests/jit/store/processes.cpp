// The cache and the environment, as separate processes meet them.
#include <cstdio>
#include <cstdlib>
#include <future>

#include "support/jit.hpp"

namespace {

struct processes : fresh_cache {
  processes() {
    setenv("COMPILE_ONCE", COMPILE_ONCE, 1);
    setenv("ECHELON_CACHE_DIR", cache.c_str(), 1);
  }
};

/// What compile_once prints, with these variables set.
std::string run(const std::string& variables = "", const char* argument = "") {
  const std::string command =
      "ECHELON_JIT_FLAGS='-arch sm_90 -DVALUE=1' " + variables + " \"$COMPILE_ONCE\" " + argument;
  // NOLINTNEXTLINE(bugprone-command-processor): the test's own text
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  std::string output(1000, '\0');
  output.resize(std::fread(output.data(), 1, output.size(), pipe.get()));
  return output;
}

constexpr auto built = "built _Z1kImEvPT_\n";
constexpr auto hit = "hit _Z1kImEvPT_\n";

}  // namespace

TEST_CASE_METHOD(processes, "a second process hits, lowered name included") {
  CHECK(run() == built);
  CHECK(run() == hit);
}

TEST_CASE_METHOD(processes, "several processes share a cold cache, though one died while writing") {
  CHECK(run("", "die").empty());
  CHECK(records().empty());
  CHECK(std::distance(fs::directory_iterator(cache / "jit"), {}) == 2);  // usage, and the part

  std::vector<std::future<std::string>> others(6);
  for (auto& other : others) other = std::async(std::launch::async, [] { return run(); });
  for (auto& other : others) CHECK_THAT(other.get(), says(built) || says(hit));
  CHECK(records().size() == 1);
  CHECK(run() == hit);
}

TEST_CASE_METHOD(processes, "the environment sets the flags and the cache") {
  CHECK(run("ECHELON_CACHE_DISABLE=1") == built);
  CHECK(!fs::exists(cache));
  CHECK(run("XDG_CACHE_HOME=\"$ECHELON_CACHE_DIR\" ECHELON_CACHE_DIR=") == built);
  CHECK(fs::exists(cache / "echelon/jit"));
  CHECK_THAT(run("ECHELON_JIT_FLAGS=--ftz=maybe"), says("ECHELON_JIT_FLAGS", "maybe"));
  CHECK_THAT(run("ECHELON_CACHE_MAX_BYTES=1G"), says("ECHELON_CACHE_MAX_BYTES", "number of bytes"));
  CHECK_THAT(run("ECHELON_JIT_FLAGS= CUDA_VISIBLE_DEVICES="), says("arch is unset", "set arch"));
}
