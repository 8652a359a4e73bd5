// How a tuning's candidates are compiled, against the model of a driver.
#include <mutex>

#include "tuner.hpp"

namespace {

constexpr auto picky = R"(
  template <int N> __global__ void k() { static_assert(N < 100, "too many"); }
  template <int N> struct f { __device__ void operator()(auto) const { __nanosleep(N); } };)";

struct compiling : tuner {
  jit::program program{picky};
  std::uint64_t before = builds();
  std::string calls;

  compiling() { jit::set_workers(2); }

  void launch_kernel(int n) const {
    ec::launch(stream, ec::grid_dims(1) & ec::block_dims(64),
               program.kernel("k<" + std::to_string(n) + '>'));
  }

  /// Notes a call's start, and its end if it gets there.
  void noted(int n) {
    calls += '(' + std::to_string(n);
    launch_kernel(n);
    calls += ')';
  }

  [[gnu::noinline]] void never_throws(int n) noexcept {  // NOLINT(bugprone-exception-escape)
    noted(n);
  }

  [[nodiscard]] bool began(const std::string& text) const { return calls.starts_with(text); }
};

}  // namespace

TEST_CASE_METHOD(compiling, "after the first candidate, every compile is started before any wait") {
  for (const bool is_cached : {true, false}) {
    jit::set_cache_options({.directory = cache, .enabled = is_cached});
    calls.clear();
    before = builds();
    std::mutex held;
    std::string heard;
    const auto run = [&](int n) {
      const std::scoped_lock lock(held);
      noted(n);
      launch_kernel(n + 10);
    };
    const auto result =
        jit::tune(stream, "k", {1, 2, 3}, run,
                  {.progress = [&](const jit::tune_progress& step) { heard += step.candidate; }});
    CHECK(began("(1)(2(3("));
    CHECK(heard == "123");
    CHECK(result.ranked.size() == 3);
    CHECK(builds() == before + 6);
  }
}

TEST_CASE_METHOD(compiling, "a run that could see the exception is never left") {
  int base = 0;
  const auto is_serial = [&](auto run, const jit::tune_options& options = {}) {
    calls.clear();
    ++base;
    CHECK(jit::tune(stream, "k", {0, base}, run, options).ranked.size() == 2);
    return began("(0)(" + std::to_string(base) + ")(");
  };
  CHECK(!is_serial([&](int n) { noted(n); }));
  CHECK(is_serial([&](int n) { noted(n); }, {.parallel = false}));
  CHECK(is_serial([&](int n) noexcept { noted(n); }));  // NOLINT(bugprone-exception-escape)
  CHECK(is_serial([&](int n) { never_throws(n); }));
  CHECK(is_serial([&](int n) {
    try {
      noted(n);
    } catch (...) {
      throw ec::error("swallowed");
    }
  }));
  CHECK(is_serial([&](int n) {
    std::jthread([&] {
      model_driver::current_context = model_driver::context_of(0);
      noted(n);
    });
  }));
  CHECK(is_serial([&](int n) {
    CUgraph graph = reinterpret_cast<CUgraph>(&model.live_graphs.emplace_back());
    model.captures[stream] = graph;
    noted(n);
    model.captures.clear();
    model.clock += 1;
  }));
}

TEST_CASE_METHOD(compiling, "a run is not left from a launch that another stream captures") {
  CUstream side = model_driver::side_stream();
  const auto h = ec::grid_dims(1) & ec::block_dims<32>();
  for (const bool specializes : {false, true}) {
    if (specializes) model.parameter_sizes = {sizeof h};
    calls.clear();
    (void)jit::tune(stream, "k", {1, 2}, [&](int n) {
      calls += '(';
      model.captures[side] = reinterpret_cast<CUgraph>(&model.live_graphs.emplace_back());
      specializes ? ec::launch(side, h, program.specialize("f", n))
                  : ec::launch(side, h, program.kernel("k<" + std::to_string(n) + '>'));
      model.captures.clear();
      model.clock += n;
      calls += ')';
    });
    CHECK(began("()()()"));
  }
}

TEST_CASE_METHOD(compiling, "a run that fills a table of kernels once is not left halfway") {
  std::map<int, std::vector<jit::kernel<>>> table;
  const auto run = [&](int n) {
    const auto [entry, is_new] = table.try_emplace(n);
    for (int step = 0; is_new && step < 2; ++step)
      entry->second.push_back(program.kernel("k<" + std::to_string(n + step) + '>'));
    calls += std::to_string(n);
    for (const auto& each : entry->second)
      ec::launch(stream, ec::grid_dims(1) & ec::block_dims(n == 1 ? 64 : 128), each);
  };
  const auto result = jit::tune(stream, "k", {1, 3, 99}, run);
  CHECK(began("1399"));
  CHECK(builds() == before + 6);
  CHECK(result.note.empty());
  CHECK(result.ranked.at(0).milliseconds == 2);
  CHECK(result.ranked.at(1).milliseconds == 4);
  CHECK_THAT(result.failed.at(0).failure, says("the kernel k<100>", "too many"));
  CHECK(table.at(3).at(1).native_handle() == program.kernel("k<4>").native_handle());
}

TEST_CASE_METHOD(compiling, "a kernel that run only asks for is ready before any timing") {
  std::optional<jit::kernel<>> kept;
  const auto result = jit::tune(stream, "k", {32, 64}, [&](int threads) {
    if (threads == 64 && !kept) kept = program.kernel("k<7>");
    launch(threads);
  });
  CHECK(builds() == before + 1);
  CHECK(result.note.empty());
  REQUIRE(kept);
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it is required above
  CHECK_NOTHROW(ec::launch(stream, ec::grid_dims(1) & ec::block_dims(64), *kept));
  CHECK(builds() == before + 1);
}

TEST_CASE_METHOD(compiling, "a run that launches something only in its first call gets to do so") {
  bool has_begun = false;
  const auto result = jit::tune(stream, "k", {32, 64}, [&](int threads) {
    if (!std::exchange(has_begun, true)) noted(5);
    launch(threads);
  });
  CHECK(calls == "(5)");
  CHECK(result.note.empty());
}

TEST_CASE_METHOD(compiling, "a run that skips the launch at which it was left is told of") {
  for (const bool is_cold : {true, false}) {
    bool has_begun = false;
    const auto result = jit::tune(stream, "k", {32, 64}, [&](int threads) {
      if (threads == 64 && !std::exchange(has_begun, true)) launch_kernel(5);
      launch(threads);
    });
    CHECK(says("Set parallel to false").match(result.note) == is_cold);
    CHECK(!result.from_cache);
  }
}

TEST_CASE_METHOD(compiling, "a run that asks for new code at each call still ends") {
  int n = 0;
  const auto run = [&](int) { launch_kernel(++n); };
  CHECK(jit::tune(stream, "k", {1, 2}, run, {.repeats = 1}).ranked.size() == 2);
  CHECK(n == 20);
}

TEST_CASE_METHOD(compiling, "a remembered tuning compiles nothing, though most candidates fail") {
  for (const bool is_second : {false, true}) {
    forget_memory();
    calls.clear();
    const auto result = jit::tune(stream, "k", {1, 200, 300, 400}, [&](int n) { noted(n); });
    CHECK(result.from_cache == is_second);
    CHECK_THAT(result.failed.at(2).failure, says("the kernel k<400>", "too many"));
    CHECK(builds() == before + 4);
  }
  CHECK(calls == "(1)(200(300(400");
  program = jit::program("template <int> __global__ void k() {}");
  CHECK(jit::tune(stream, "k", {1, 200, 300, 400}, [&](int n) { noted(n); }).failed.empty());
}

TEST_CASE_METHOD(compiling, "a run that specialises anew at each call loads its code once") {
  model.parameter_sizes = {sizeof(ec::grid_dims(1) & ec::block_dims<32>())};
  const auto result =
      jit::tune(stream, "f", jit::combinations({32, 64}, {1, 2}), [&](int threads, int n) {
        ec::launch(stream, ec::grid_dims(1) & ec::block_dims(threads), program.specialize("f", n));
      });
  CHECK(std::get<0>(result.best()) == 64);
  CHECK(builds() == before + 4);
  CHECK(model.loaded_libraries.size() == 4);
  CHECK(model.unloaded_libraries == 0);
}
