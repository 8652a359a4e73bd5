// How a tuning's candidates are recorded and compiled, against the model of a driver.
#include <csignal>
#include <numeric>

#include "../tools/workers.hpp"
#include "tuner.hpp"

using namespace std::chrono_literals;

namespace {

constexpr auto picky = R"(
  template <int N> __global__ void k() { static_assert(N < 100, "too many"); }
  template <int N> struct f { __device__ void operator()(auto) const { __nanosleep(N); } };)";

constexpr auto empty_ir = R"(
  target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
  target triple = "nvptx64-nvidia-cuda"
  define void @k() { ret void }
  !nvvm.annotations = !{!0}
  !0 = !{void ()* @k, !"kernel", i32 1}
  !nvvmir.version = !{!1}
  !1 = !{i32 2, i32 0})";

struct compiling : tuner {
  jit::program program{picky};
  std::uint64_t before = builds();
  std::string calls;

  compiling() { jit::set_workers(2); }

  void launch_kernel(auto& to, int n) const {
    ec::launch(to, ec::grid_dims(1) & ec::block_dims(64),
               program.kernel("k<" + std::to_string(n) + '>'));
  }

  /// Notes a call's start, and its end if it gets there.
  void noted(auto& to, int n) {
    calls += '(' + std::to_string(n);
    launch_kernel(to, n);
    calls += ')';
  }

  /// A negative candidate takes minutes to compile.
  [[nodiscard]] auto with_slow_ones(const std::vector<int>& candidates,
                                    const jit::tune_options& options) const {
    const auto run = [&](auto& to, int n) {
      if (n >= 0) return launch_kernel(to, n);
      ec::launch(to, ec::grid_dims(1) & ec::block_dims(64),
                 jit::program(endless_source(-n)).kernel("k"));
    };
    return jit::tune(stream, "slow", candidates, run, options);
  }
};

}  // namespace

TEST_CASE_METHOD(compiling, "a recorded tuning starts its compiles before it waits for any") {
  for (const bool is_cached : {true, false}) {
    jit::set_cache_options({.directory = cache, .enabled = is_cached});
    calls.clear();
    before = builds();
    std::string heard;
    const auto run = [&](ec::graph::recorder& to,
                         int n) noexcept {  // NOLINT(bugprone-exception-escape)
      noted(to, n);
      launch_kernel(to, n + 10);
    };
    const auto result =
        jit::tune(stream, "k", {1, 2}, run,
                  {.progress = [&](const jit::tune_progress& step) { heard += step.candidate; }});
    CHECK((calls == "(1)(2)(1)(2)" || calls == "(1)(2)(2)(1)"));
    CHECK(heard == "12");
    CHECK(result.ranked.at(1).milliseconds == 2);
    CHECK(builds() == before + 4);
  }
}

TEST_CASE_METHOD(compiling, "a run that takes no recorder gets to its end in every call") {
  for (const bool is_cached : {true, false}) {
    jit::set_cache_options({.directory = cache, .enabled = is_cached});
    calls.clear();
    before = builds();
    const auto result =
        jit::tune(stream, "k", {1, 2}, [&](int n) { noted(stream, n); }, {.repeats = 1});
    CHECK(calls == "(1)(1)(2)(2)");
    CHECK(result.note.empty());
    CHECK(builds() == before + 2);
  }
}

TEST_CASE_METHOD(compiling, "a run that could take a recorder or not is given none") {
  const auto either = [&](const auto&... given) {
    calls += std::to_string(sizeof...(given));
    launch(64);
  };
  CHECK(jit::tune(stream, "k", {1}, either, {.repeats = 1}).best() == 1);
  CHECK(calls == "11");
}

TEST_CASE_METHOD(compiling,
                 "both forms rank alike, and a run that specialises anew loads its code once") {
  model.parameter_sizes = {sizeof(ec::grid_dims(1) & ec::block_dims<32>())};
  const auto recorded = [&](auto& to, int threads, int n) {
    for (int step = 0; step < n; ++step)
      ec::launch(to, ec::grid_dims(1) & ec::block_dims(threads),
                 jit::program(picky).specialize("f", n));
  };
  const auto direct = [&](int threads, int n) { recorded(stream, threads, n); };
  const auto space = jit::combinations({32, 64}, {1, 2});
  const auto first = jit::tune(stream, "f", space, recorded);
  CHECK(first.best() == std::tuple(64, 1));
  CHECK(model.loaded_libraries.size() == 4);
  CHECK(model.unloaded_libraries == 0);

  const auto second = jit::tune(stream, "f", space, direct);
  CHECK(!second.from_cache);
  CHECK(second.table() == first.table());
  CHECK(model.unloaded_libraries == 4);
  CHECK(builds() == before + 4);
  CHECK(jit::tune(stream, "f", space, recorded).from_cache);
}

TEST_CASE_METHOD(compiling,
                 "kernels that a recording has kept serve later, and tell of their errors") {
  std::map<int, std::vector<jit::kernel<>>> table;
  const auto run = [&](auto& to, int n) {
    const auto [entry, is_new] = table.try_emplace(n);
    for (int step = 0; is_new && step < 2; ++step)
      entry->second.push_back(program.kernel("k<" + std::to_string(n + step) + '>'));
    for (const auto& each : entry->second)
      ec::launch(to, ec::grid_dims(1) & ec::block_dims(n == 1 ? 64 : 128), each);
  };
  const auto result = jit::tune(stream, "k", {1, 3, 99}, run);
  CHECK(builds() == before + 6);
  CHECK(result.ranked.at(0).milliseconds == 2);
  CHECK(result.ranked.at(1).milliseconds == 4);
  CHECK_THAT(result.failed.at(0).failure, says("the kernel k<100>", "too many"));
  CHECK_NOTHROW(ec::launch(stream, ec::grid_dims(1) & ec::block_dims(64), table.at(3).at(1)));
  CHECK(builds() == before + 6);
}

TEST_CASE_METHOD(compiling, "what a recording launches at once, or captures, gets its code") {
  CUstream side = model_driver::side_stream();
  ec::graph setup;
  const auto run = [&](auto& to, int n) {
    if (calls.empty()) setup.run(side, [&](auto& own) { noted(own, 50); });
    to.capture([&](CUstream captured) { launch_kernel(captured, n); });
  };
  const auto result = jit::tune(stream, "k", {1, 2}, run, {.repeats = 1});
  CHECK(result.ranked.size() == 2);
  CHECK(model.launches.size() == 5);
}

TEST_CASE_METHOD(compiling,
                 "a recording that is empty, or goes to the stream, fails its candidate") {
  const auto result = jit::tune(stream, "k", {0, 1, 2, 3}, [&](auto& to, int n) {
    if (n == 1) ec::launch(to, ec::grid_dims(0) & ec::block_dims(64), kernel);
    if (n == 2) launch(64);
    if (n == 3) ec::launch(to, ec::grid_dims(1) & ec::block_dims(64), kernel);
  });
  CHECK(result.best() == 3);
  CHECK_THAT(result.failed.at(0).failure, says("recorded nothing"));
  CHECK_THAT(result.failed.at(1).failure, says("grids was empty"));
  CHECK_THAT(result.failed.at(2).failure, says("Use the recorder"));
}

TEST_CASE_METHOD(compiling, "a variable that the candidates would split ends the tuning") {
  program = jit::program("__device__ int count; template <int> __global__ void k() { ++count; }");
  const auto run = [&](auto& to, int n) { launch_kernel(to, n); };
  CHECK_THROWS_WITH(jit::tune(stream, "k", {1, 2}, run),
                    says("cannot tune \"k\": the variable count"));
  program = jit::program("__device__ int count; template <int> __global__ void k() { ++count; }");
  program.compile_runnable({"k<1>", "k<2>"});
  CHECK(jit::tune(stream, "k", {1, 2}, run).ranked.size() == 2);
}

TEST_CASE_METHOD(compiling, "other sizes of a recording's copies get a ranking of their own") {
  std::array<std::byte, 64> memory{};
  model.device_memory = {memory};
  const auto is_remembered = [&](int count) {
    const auto run = [&](auto& to, int) {
      to.copy(memory.data(), &memory[32], count);
      ec::launch(to, ec::grid_dims(1) & ec::block_dims(64), kernel);
    };
    return jit::tune(stream, "k", {1}, run).from_cache;
  };
  CHECK(!is_remembered(8));
  CHECK(!is_remembered(16));
  CHECK(is_remembered(8));
}

TEST_CASE_METHOD(compiling, "a recording that asks for new code at each call is made twice") {
  int n = 0;
  CHECK(jit::tune(stream, "k", {1, 2}, [&](auto& to, int) {
          launch_kernel(to, ++n);
        }).ranked.size() == 2);
  CHECK(n == 4);
}

TEST_CASE_METHOD(compiling, "a remembered tuning compiles nothing, though most candidates fail") {
  const auto recorded = [&](auto& to, int n) { launch_kernel(to, n); };
  for (const bool is_second : {false, true}) {
    forget_memory();
    const auto result = jit::tune(stream, "k", {1, 200, 300, 400}, recorded);
    CHECK(result.from_cache == is_second);
    CHECK_THAT(result.failed.at(2).failure, says("the kernel k<400>", "too many"));
    CHECK(jit::tune(stream, "k", {1, 500}, [&](int n) { recorded(stream, n); }).from_cache ==
          is_second);
    CHECK(builds() == before + 5);
  }
  program = jit::program("template <int> __global__ void k() {}");
  CHECK(jit::tune(stream, "k", {1, 200, 300, 400}, recorded).failed.empty());
}

TEST_CASE_METHOD(compiling,
                 "a budget ends beside a slow compile, for which no later tuning waits") {
  const auto first = with_slow_ones({-1, 1, 2}, {.budget = 1ms});
  CHECK(first.best() > 0);
  CHECK(first.untried.at(0).candidate == -1);

  // Both workers now have a compile that nobody wants.
  CHECK(with_slow_ones({3, -2, -1}, {.budget = 1ms}).best() == 3);
  REQUIRE(eventually([] { return std::ranges::any_of(workers_of(), is_compiling); }));
  CHECK(with_slow_ones({4, 5, 6}, {}).ranked.size() == 3);
  for (const pid_t worker : workers_of()) kill(worker, SIGKILL);
}

TEST_CASE_METHOD(compiling,
                 "compiles that a budget left behind yield their workers a few at a time") {
  jit::set_workers(4);
  std::vector<pid_t> busy;
  const auto are_all_busy = [&] {
    return eventually([&] {
      busy = workers_of();
      return std::ranges::count_if(busy, is_compiling) == 4;
    });
  };
  const auto survivors = [&] {
    return std::ranges::count_if(workers_of(),
                                 [&](pid_t any) { return std::ranges::count(busy, any) > 0; });
  };
  REQUIRE(with_slow_ones({1, -1, -2, -3, -4}, {.check = are_all_busy, .budget = 1ms}).best() == 1);

  CHECK(with_slow_ones({2, 3, 4, 5}, {}).ranked.size() == 4);
  CHECK(survivors() >= 2);
  for (const int n : {5, 6, 7, 8}) (void)jit::program(endless_source(n)).kernel_async("k");
  CHECK(eventually([&] { return survivors() == 0; }));
  for (const pid_t worker : workers_of()) kill(worker, SIGKILL);
}

TEST_CASE_METHOD(compiling, "a budget over many cold candidates times whatever has compiled") {
  program = jit::program("template <int> __global__ void k() {}");
  std::vector<int> many(5000);
  std::iota(many.begin(), many.end(), 0);
  const auto result = with_slow_ones(many, {.budget = 500ms});
  CHECK(!result.complete);
  CHECK(result.ranked.size() + result.untried.size() == many.size());
  // No more than the workers and their queue hold.
  CHECK(builds() - before <= result.ranked.size() + 4);
  CHECK_THAT(result.table(), says("not tried.", "ended first"));
}

TEST_CASE_METHOD(compiling, "a budget starts no more candidates than it has time to try") {
  std::vector<int> many(50);
  std::iota(many.begin(), many.end(), 0);
  const auto slowly = [] {
    std::this_thread::sleep_for(400ms);
    return true;
  };
  CHECK(!with_slow_ones(many, {.check = slowly, .budget = 2s}).complete);
  CHECK(builds() - before <= 5);
}

TEST_CASE_METHOD(compiling, "candidates that differ only in their link get their own code") {
  jit::set_cache_options({.enabled = false});
  std::set<std::string> cubins;
  const auto run = [&](auto& to, int registers) {
    const auto own = jit::program::from_nvvm_ir(empty_ir, {.max_register_count = registers});
    ec::launch(to, ec::grid_dims(1) & ec::block_dims(64), own.kernel("k"));
    if (calls += '.'; calls.size() > 2) cubins.emplace(own.compile_runnable({"k"}).bytes());
  };
  CHECK(jit::tune(stream, "k", {32, 64}, run).ranked.size() == 2);
  CHECK(cubins.size() == 2);
  CHECK(model.loaded_libraries.size() == 2);
}
