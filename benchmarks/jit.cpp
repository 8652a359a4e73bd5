// What echelon adds to NVRTC, and what its cache and precompiled headers save.
#include <benchmark/benchmark.h>
#include <malloc.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <echelon/jit.hpp>
#include <fstream>

#include "common.hpp"
#include "jit/source/header_finder.hpp"
#include "jit/support/digest.hpp"
#include "jit/toolkit/installation.hpp"
#include "jit/toolkit/status.hpp"
#include "support/text.hpp"

namespace ec = echelon;
namespace jit = echelon::jit;

namespace {

constexpr auto bare = "__global__ void fill(int* x) { x[threadIdx.x] = 1; }";
constexpr auto with_hierarchy = R"(#include <echelon/hierarchy.hpp>
using shape = decltype(echelon::grid_dims(1) & echelon::block_dims<128>());
__global__ void fill(shape h, int* x, int n) { for (int i : h.stride(n)) x[i] = 1; })";
constexpr auto functor = R"(#include <echelon/hierarchy.hpp>
struct fill { __device__ void operator()(auto h, int* x, int n) const { for (int i : h.stride(n)) x[i] = 1; } };)";

/// The same code, as a source that no cache has seen.
std::string unseen(const std::string& source) {
  static int count = 0;
  return source + "\n__device__ int unseen = " + std::to_string(getpid()) + " + " +
         std::to_string(++count) + ';';
}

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

void add(const std::string& name, int repetitions, const std::function<void()>& work) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the benchmark library owns it
  benchmark::RegisterBenchmark(name,
                               [=](benchmark::State& state) {
                                 for ([[maybe_unused]] auto _ : state) work();
                               })
      ->Iterations(1)
      ->Repetitions(repetitions)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

/// A new process reports how long its first call into echelon took.
void disk_hit(benchmark::State& state) {
  by_echelon(with_hierarchy);
  const std::string command = "ECHELON_TIME_ONE_HIT=1 /proc/" + std::to_string(getpid()) + "/exe";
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

double resident_megabytes() {
  malloc_trim(0);
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize() / 1e6;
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
  const auto free_on_gpu = [&] {
    std::size_t free = 0;
    std::size_t total = 0;
    if (has_gpu) ec::check(cudaMemGetInfo(&free, &total));
    return static_cast<double>(free) / 1e6;
  };
  for (int warm = 0; warm < 100; ++warm) cycle();
  const double host = resident_megabytes();
  const double gpu = free_on_gpu();
  for ([[maybe_unused]] auto _ : state) cycle();
  state.counters["host_growth_mb"] = resident_megabytes() - host;
  state.counters["gpu_growth_mb"] = gpu - free_on_gpu();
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
  add(row + "/echelon", 501, [tree] { tree->hit(); });
  add(row + "/read_and_hash", 501, [tree] { tree->read_and_hash(); });
}

}  // namespace

void add_benchmarks(bool has_gpu) {
  if (std::getenv("ECHELON_TIME_ONE_HIT") != nullptr) time_one_hit();
  static const ec::detail::scratch_folder folder;
  setenv("ECHELON_CACHE_DIR", folder.path.c_str(), 1);
  for (const int count : {150, 1500}) add_header_rows(folder.path, count);

  add("cold_bare/nvrtc", 51, [] { by_nvrtc(unseen(bare)); });
  add("cold_bare/echelon", 51, [] { by_echelon(unseen(bare)); });
  add("cold/nvrtc", 11, [] { by_nvrtc(unseen(with_hierarchy)); });
  add("cold/echelon", 11, [] { by_echelon(unseen(with_hierarchy)); });
  benchmark::RegisterBenchmark("cold/disk_hit", disk_hit)
      ->Iterations(1)
      ->Repetitions(11)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
  add("shape/first", 11, [] { compile_shape(specialize(unseen(functor)), 32); });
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
