// What echelon adds to NVRTC, and what its cache and precompiled headers save.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <echelon/jit.hpp>
#include <fstream>

#include "common.hpp"
#include "compiling.hpp"
#include "jit/source/standard_headers.hpp"
#include "jit/support/artifact.hpp"
#include "jit/support/digest.hpp"
#include "jit/support/files.hpp"
#include "jit/tools/installation.hpp"
#include "jit/tools/status.hpp"
#include "memory.hpp"
#include "support/text.hpp"

namespace ec = echelon;
namespace jit = echelon::jit;

namespace {

constexpr auto bare = "__global__ void fill(int* x) { x[threadIdx.x] = 1; }";
constexpr auto functor = R"(#include <echelon/hierarchy.hpp>
struct fill { __device__ void operator()(auto h, int* x, int n) const { for (int i : h.stride(n)) x[i] = 1; } };)";

jit::object_code by_echelon(const std::string& source) {
  return jit::program(source, {.arch = "sm_90"}).compile(jit::code_type::cubin);
}

/// NVRTC's own calls, given the same headers and flags.
void by_nvrtc(const std::string& source) {
  static const ec::detail::text_map given(ec::detail::embedded_headers().begin(),
                                          ec::detail::embedded_headers().end());
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const auto& [name, text] : given) {
    if (!source.starts_with("#include")) break;
    names.push_back(name.c_str());
    texts.push_back(text.c_str());
  }
  static const auto flags =
      jit::program_options{.arch = "sm_90",
                           .include_path = ec::detail::loaded_toolkit().headers.directories,
                           .standard = "c++20"}
          .to_flags();
  nvrtcProgram program = nullptr;
  std::size_t size = 0;
  ec::check(nvrtcCreateProgram(&program, source.c_str(), "program.cu",
                               static_cast<int>(names.size()), texts.data(), names.data()));
  ec::check(nvrtcCompileProgram(program, static_cast<int>(flags.size()),
                                ec::detail::c_strings(flags).data()));
  ec::check(nvrtcGetCUBINSize(program, &size));
  ec::check(nvrtcGetCUBIN(program, std::string(size, '\0').data()));
  ec::check(nvrtcDestroyProgram(&program));
}

/// A new process reports how long its first call into echelon took. With `is_shipped` the entry is
/// in a read-only cache, and its own is empty.
void disk_hit(benchmark::State& state, bool is_shipped) {
  by_echelon(with_hierarchy);
  const std::string command = ec::detail::concat(
      is_shipped
          ? R"(ECHELON_CACHE_PATH="$ECHELON_CACHE_DIR" ECHELON_CACHE_DIR="$ECHELON_CACHE_DIR/new" )"
          : "",
      "ECHELON_TIME_ONE_HIT=1 /proc/", getpid(), "/exe");
  for ([[maybe_unused]] auto _ : state) {
    // NOLINTNEXTLINE(bugprone-command-processor): the text holds only a number
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> child(popen(command.c_str(), "r"),
                                                                pclose);
    double seconds = 0;
    if (std::fread(&seconds, sizeof seconds, 1, child.get()) != 1)
      state.SkipWithError("the cache missed");
    state.SetIterationTime(seconds);
  }
}

[[noreturn]] void time_one_hit() {
  const auto start = std::chrono::steady_clock::now();
  const bool hit = by_echelon(with_hierarchy).from_cache();
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (hit) std::fwrite(&seconds, sizeof seconds, 1, stdout);
  std::exit(0);
}

/// The first 100 cycles fill the cache in memory; those after them are watched. Each loads a kernel
/// and drops it, and every twentieth compiles a new one.
void cycles(benchmark::State& state, bool has_gpu) {
  std::string source;
  int count = 0;
  const auto cycle = [&] {
    if (count % 20 == 0 || count < 100) source = unseen(bare);
    ++count;
    const jit::program program(source, {.arch = has_gpu ? std::nullopt : std::optional("sm_90")});
    const auto kernel = program.kernel<void(int*)>("fill");
    if (has_gpu) ec::prepare(nullptr, ec::block_dims<1>(), kernel, nullptr);
  };
  const auto free_on_gpu = [&] { return has_gpu ? free_gpu_megabytes() : 0; };
  for (int warm = 0; warm < 100; ++warm) cycle();
  const double host = resident_megabytes();
  const double gpu = free_on_gpu();
  for ([[maybe_unused]] auto _ : state) cycle();
  state.counters["host_growth_mb_over_20000_cycles"] = resident_megabytes() - host;
  state.counters["gpu_growth_mb_over_20000_cycles"] = gpu - free_on_gpu();
}

void compile_shape(const jit::specialization& kernel, int threads) {
  kernel.compile(ec::block_dims(threads), static_cast<int*>(nullptr), 0);
}

jit::specialization specialize(const std::string& source) {
  return jit::program(source, {.arch = "sm_90"}).specialize("fill");
}

/// Times a program's second shape, which is the first to find its precompiled header.
void next_shape(benchmark::State& state) {
  const jit::specialization kernel = specialize(unseen(functor));
  compile_shape(kernel, 32);
  for ([[maybe_unused]] auto _ : state) compile_shape(kernel, 64);
}

/// `count` headers of 4 KB, five to a folder, behind one include path. Each includes the one before
/// it in its folder, and the source includes them all.
struct header_tree {
  header_tree(const std::filesystem::path& root, int count)
      : options{.arch = "sm_90", .include_path = {root}} {
    for (int at = 0; at < count; ++at) {
      const std::string name = ec::detail::concat(at / 5, '/', at, ".h");
      std::filesystem::create_directories(files.emplace_back(root / name).parent_path());
      std::ofstream file(files.back());
      file << "#pragma once\n";
      if (at % 5 > 0) file << "#include \"" << at - 1 << ".h\"\n";
      for (int line = 0; line < 40; ++line) {
        file << "// Scales its argument.\n__device__ inline int scale_" << at << '_' << line
             << "(int value) { return value * " << line << " + 1; }\n";
      }
      source += "#include <" + name + ">\n";
    }
  }

  /// From disk, as in a new process.
  void hit() const {
    jit::set_cache_options(jit::get_cache_options());
    jit::program(source, options).compile(jit::code_type::cubin);
  }

  void read_and_hash() const {
    for (const auto& file : files)
      benchmark::DoNotOptimize(ec::detail::hash_of_bytes(ec::detail::read_file(file).value_or("")));
  }

  jit::program_options options;
  std::vector<std::filesystem::path> files;
  std::string source;
};

void add_header_rows(const std::filesystem::path& root, int count) {
  const auto tree = std::make_shared<header_tree>(root / std::to_string(count), count);
  tree->hit();
  const std::string row = "headers_" + std::to_string(count);
  add_wall_time(row + "/echelon", 501, [tree] { tree->hit(); });
  add_wall_time(row + "/read_and_hash", 501, [tree] { tree->read_and_hash(); });
}

}  // namespace

void add_benchmarks(bool has_gpu) {
  if (std::getenv("ECHELON_TIME_ONE_HIT") != nullptr) time_one_hit();
  for (const int count : {150, 1500}) add_header_rows(use_empty_cache(), count);

  add_wall_time("cold_bare/nvrtc", 51, [] { by_nvrtc(unseen(bare)); });
  add_wall_time("cold_bare/echelon", 51, [] { by_echelon(unseen(bare)); });
  add_wall_time("cold/nvrtc", 11, [] { by_nvrtc(unseen(with_hierarchy)); });
  add_wall_time("cold/echelon", 11, [] { by_echelon(unseen(with_hierarchy)); });
  for (const bool is_shipped : {false, true}) {
    benchmark::RegisterBenchmark(is_shipped ? "cold/shipped_hit" : "cold/disk_hit", disk_hit,
                                 is_shipped)
        ->Iterations(1)
        ->Repetitions(51)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
  }
  add_wall_time("cstdint/libcu++", 51, [] {
    by_echelon(unseen(
        "#include <cuda/std/cstdint>\n__global__ void fill(cuda::std::uint32_t* x) { *x = 1; }"));
  });
  add_wall_time("cstdint/standard", 51, [] {
    by_echelon(unseen("#include <cstdint>\n__global__ void fill(std::uint32_t* x) { *x = 1; }"));
  });
  add_wall_time("shape/first", 11, [] { compile_shape(specialize(unseen(functor)), 32); });
  benchmark::RegisterBenchmark("shape/next", next_shape)
      ->Iterations(1)
      ->Repetitions(11)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
  benchmark::RegisterBenchmark("cycles/echelon", cycles, has_gpu)
      ->Iterations(20000)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}
