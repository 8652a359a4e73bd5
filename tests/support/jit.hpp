#pragma once

// Takes the place of test.hpp in the tests of echelon.jit.

#include <future>
#include <optional>
#include <utility>

#include "support/files.hpp"

#define TEST_JIT
#include "support/test.hpp"

namespace jit = ec::jit;
using jit::code_type;

/// The fixture of a test that compiles: an empty cache of its own, and sm_90 by default.
struct fresh_cache : temporary_folder {
  fs::path cache = path / "cache";

  fresh_cache() {
    forget_memory();
    jit::set_default_options({.arch = "sm_90"});
  }

  /// Leaves what a new process would find.
  void forget_memory() const { jit::set_cache_options({.directory = cache}); }

  [[nodiscard]] std::vector<fs::path> records() const { return files_in(cache, ".record"); }
};

/// The same, for a test that launches.
struct on_gpu : fresh_cache {
  on_gpu() {
    need_gpu();
    jit::set_default_options({});
  }
};

inline std::string ptx_of(std::string_view source, const jit::program_options& options = {}) {
  return std::string(jit::program(source, options).compile(code_type::ptx).bytes());
}

inline std::uint64_t builds() { return jit::get_cache_statistics().builds; }

/// Code that sets `value` to the macro `V`, after `lines`, as PTX.
inline jit::object_code with_value(const std::string& lines,
                                   const jit::program_options& options = {}) {
  return jit::program(lines + "\n__device__ int value = V;\n", options).compile(code_type::ptx);
}

inline int value_in(const jit::object_code& ptx) {
  const std::string text(ptx.bytes());
  const std::size_t at = text.find("value = ");
  return at == std::string::npos ? 0 : std::stoi(text.substr(at + 8));
}
