// Whatever happens to a tree of headers, and whenever, echelon then gives what NVRTC gives by
// itself.
#include <cstdlib>
//
#include <nvrtc.h>
#include <unistd.h>

#include <array>
#include <random>
#include <thread>

#include "support/jit.hpp"

namespace {

/// The tree has few states, so that earlier ones come back and the cache gets to answer.
class header_tree : public fresh_cache {
 public:
  explicit header_tree(unsigned seed) : random_(seed) {
    for (const char* name : names) save(path / "second" / name, text_for(name));
  }

  static constexpr auto source = "#include <a.h>\n#include <b.h>\n";

  std::size_t pick(std::size_t count) { return random_() % count; }

  /// One change, and the way back.
  std::array<std::function<void()>, 2> draw_change() {
    const std::size_t index = pick(names.size());
    const fs::path file = path / (pick(2) == 0 ? "first" : "second") / names.at(index);
    const fs::path other = path / "first" / names.at(index + pick(names.size() - index));
    const auto restore = [saved = std::array{file, other},
                          was = std::array{read(file), read(other)}] {
      for (const std::size_t at : {0U, 1U}) put(saved.at(at), was.at(at));
    };
    const std::string text = text_for(names.at(index));
    const std::array<std::function<void()>, 5> changes{
        [=] { save(file, text); }, [=] { put(file, text); }, [=] { put(file, {}); },
        [=] {
          std::error_code absent;
          make_folder(other);
          fs::rename(file, other, absent);
        },
        [=] {
          put(file, {});
          make_folder(file);
          if (file != other) fs::create_symlink(other, file);
        }};
    return {changes.at(pick(changes.size())), restore};
  }

  /// Empty for a failure.
  [[nodiscard]] std::string by_echelon() const try {
    return ptx_of(source, {.include_path = {path / "first", path / "second"}});
  } catch (const jit::compile_error&) {
    return "";
  }

  [[nodiscard]] std::string by_nvrtc() const {
    const std::string first = "-I" + (path / "first").string();
    const std::string second = "-I" + (path / "second").string();
    const std::array flags{"-arch=sm_90", first.c_str(), second.c_str()};
    nvrtcProgram program = nullptr;
    std::size_t size = 1;
    ec::check(nvrtcCreateProgram(&program, source, "program.cu", 0, nullptr, nullptr));
    const bool compiled = nvrtcCompileProgram(program, flags.size(), flags.data()) == NVRTC_SUCCESS;
    if (compiled) ec::check(nvrtcGetPTXSize(program, &size));
    std::string ptx(size - 1, ' ');
    if (compiled) ec::check(nvrtcGetPTX(program, ptx.data()));
    ec::check(nvrtcDestroyProgram(&program));
    return ptx;
  }

 private:
  static constexpr std::array names{"a.h", "b.h", "sub/c.h", "d.h"};

  static std::optional<std::string> read(const fs::path& file) {
    std::error_code loop;
    return fs::exists(file, loop) ? std::optional(text_of(file)) : std::nullopt;
  }

  static void make_folder(const fs::path& file) { fs::create_directories(file.parent_path()); }

  /// As a new file.
  static void put(const fs::path& file, const std::optional<std::string>& text) {
    unlink(file.c_str());
    if (text) save(file, *text);
  }

  std::string text_for(const std::string& name) {
    const std::string own = name.substr(name.size() - 3, 1) + std::to_string(pick(3));
    std::string text = "#pragma once\n";
    const std::array<const char*, 5> includes{
        "#include \"d.h\"\n", "#include <sub/c.h>\n", "#define H <d.h>\n#include H\n",
        "#if __has_include(\"sub/c.h\")\n#include \"sub/c.h\"\n#endif\n",
        "#if __has_include(\"../d.h\")\n#include \"../d.h\"\n#endif\n"};
    if (name != "d.h") text += includes.at(pick(includes.size()));
    return text + "#ifndef HAS_" + own + "\n#define HAS_" + own + "\n__device__ int " + own +
           " = 1;\n#endif\n";
  }

  std::mt19937 random_;
};

}  // namespace

TEST_CASE("a cached compile equals an uncached one after any changes, also during a compile") {
  const jit::cache_statistics before = jit::get_cache_statistics();
  int compiled = 0;
  for (const unsigned seed : {1U, 2U, 3U}) {
    header_tree tree(seed);
    for (int step = 0; step < 15; ++step) {
      CAPTURE(seed, step);
      const auto [change, restore] = tree.draw_change();
      const auto agree = [&] {
        if (tree.pick(2) == 0) tree.forget_memory();
        const std::string expected = tree.by_nvrtc();
        REQUIRE(tree.by_echelon() == expected);
        compiled += expected.empty() ? 0 : 1;
        return !expected.empty();
      };
      change();
      if (tree.pick(2) == 0) {
        const std::jthread editor([&, delay = tree.pick(20'000)] {
          std::this_thread::sleep_for(std::chrono::microseconds(delay));
          restore();
        });
        std::ignore = tree.by_echelon();
      }
      agree();
      change();
      if (!agree() || tree.pick(2) == 0) restore();
    }
  }
  CHECK(compiled > 45);
  CHECK(jit::get_cache_statistics().disk_hits > before.disk_hits + 10);
}

TEST_CASE_METHOD(fresh_cache, "a folder that is swapped during a compile leaves nothing stale") {
  const jit::program_options options{.include_path = {path / "current"}};
  const std::string slow = "#include <cuda/std/array>\n#include <a.h>";
  const auto deploy = [&](const std::string& version) {
    fs::create_symlink(version, path / "next");
    fs::rename(path / "next", path / "current");
  };
  for (const std::string version : {"1", "2"}) save(path / version / "a.h", "#define V " + version);
  deploy("1");
  {
    const std::uint64_t before = builds();
    const std::jthread deployment([&] {
      while (builds() == before) std::this_thread::yield();
      deploy("2");
    });
    CHECK(value_in(with_value(slow, options)) == 1);
  }
  for (const int version : {2, 1}) {
    deploy(std::to_string(version));
    forget_memory();
    CHECK(value_in(with_value(slow, options)) == version);
  }
}
