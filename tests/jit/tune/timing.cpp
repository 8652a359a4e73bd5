// What counts as a candidate's time, against the model of a driver.
#include "tuner.hpp"

using namespace std::chrono_literals;

TEST_CASE_METHOD(tuner, "a candidate that launches nothing fails") {
  const auto empty = jit::tune(stream, "empty", {128, 1024}, [&](int threads) {
    model.clock += 0.5;  // a memset
    launch(threads, stream, 600 / threads);
    launch(threads, stream, 0);
  });
  CHECK(empty.best() == 128);
  CHECK_THAT(empty.failed.at(0).failure, says("launched nothing", "empty"));

  const auto idle = jit::tune(stream, "idle", {32, 64, 0}, [&](int threads) {
    if (threads == 32) launch(threads);
    if (threads == 64) model.clock += 2;  // with chevrons
  });
  CHECK(idle.best() == 64);
  CHECK(idle.ranked.size() == 2);
  CHECK_THAT(idle.failed.at(0).failure, says("nothing to do"));

  ec::graph step;
  const auto recorded = jit::tune(stream, "graph", {0, 1}, [&](int blocks) {
    step.run(stream,
             [&](auto& g) { ec::launch(g, ec::grid_dims(blocks) & ec::block_dims(32), kernel); });
  });
  CHECK(recorded.best() == 1);
  CHECK(recorded.failed.size() == 1);
}

TEST_CASE_METHOD(tuner, "a gap on the host does not count") {
  const auto result = jit::tune(stream, "slow", {64, 128}, [&](int threads) {
    launch(threads);
    model.idle(threads == 64 ? 50 : 0);
    launch(threads);
  });
  CHECK(result.best() == 64);
  CHECK(result.ranked.at(0).milliseconds == 2);
  CHECK(result.ranked.at(1).milliseconds == 4);
  CHECK(result.note.empty());
}

TEST_CASE_METHOD(tuner, "a run that waits for the GPU is timed as a whole, with all of its work") {
  for (const bool is_second : {false, true}) {
    const auto result = jit::tune(stream, "waits", {64, 128}, [&](int threads) {
      launch(threads);
      if (threads == 64) model.clock += 9;  // with chevrons
      model.wait();
    });
    CHECK(result.best() == 128);
    CHECK(result.ranked.at(1).milliseconds == 10);
    CHECK_THAT(result.table(), says("For 2 of 2 candidates", "include the host's"));
    CHECK(result.from_cache == is_second);
  }
}

TEST_CASE_METHOD(tuner, "a candidate that waits for the GPU does not change how others are timed") {
  for (int round = 0; round < 2; ++round) {
    const auto result = jit::tune(stream, "mixed", {32, 64, 128}, [&](int threads) {
      launch(threads);
      if (threads == 128) model.idle(50);
      if (threads == 64) model.clock += 9;
      if (threads == 32) model.wait();
    });
    CHECK(result.best() == 128);
    CHECK(result.ranked.at(1).milliseconds == 3);
    CHECK(result.ranked.at(2).milliseconds == 10);
    CHECK_THAT(result.note, says("For 1 of 3 candidates", "not remembered"));
    CHECK(!result.from_cache);
  }
}

TEST_CASE_METHOD(tuner, "work on another stream is refused, unless it is forked and joined") {
  CUstream side = model_driver::side_stream();
  const auto on_side = [&](bool forks, bool joins) {
    return jit::tune(stream, "side", {32, 64}, [&](int threads) {
      if (forks) model.side_clock = model.clock;
      launch(threads, side);
      if (joins) model.clock = std::max(model.clock, model.side_clock);
    });
  };
  CHECK_THROWS_WITH(on_side(false, false), says("every candidate failed", "another stream"));
  CHECK_THROWS_WITH(on_side(true, false), says("another stream"));
  CHECK_THROWS_WITH(on_side(false, true), says("another stream"));
  const auto mended = on_side(true, true);
  CHECK(!mended.from_cache);
  CHECK(mended.ranked.at(0).milliseconds == 1);
  CHECK(mended.ranked.at(1).milliseconds == 3);
}

TEST_CASE_METHOD(tuner, "a candidate that faults is named") {
  for (const int at_run : {1, 3}) {
    int runs = 0;
    const auto faulty = [&](int threads) {
      launch(threads);
      if (threads == 128 && ++runs == at_run) model.fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    };
    CHECK_THROWS_WITH(jit::tune(stream, "k", {32, 128, 64}, faulty),
                      says("the candidate 128 faulted", "700"));
    CHECK_THROWS_WITH(tune({32}), says("earlier work"));
    model.fault = CUDA_SUCCESS;
  }
}

TEST_CASE_METHOD(tuner, "tune within a capture or a graph's body is refused, and does nothing") {
  model.captures[stream] = nullptr;
  CHECK_THROWS_WITH(tune({32, 64}), says("\"k\"", "being captured"));
  model.captures.clear();
  ec::graph step;
  step.run(stream, [&](auto&) { CHECK_THROWS_WITH(tune({32, 64}), says("into a graph")); });
  CHECK(model.launches.empty());
  CHECK(tune({32, 64}).best() == 64);
  CHECK(!model.ended_a_capture);
}

TEST_CASE_METHOD(tuner, "reset and a cold cache come before each run, and are not timed") {
  std::size_t resets = 0;
  const auto reset = [&] {
    CHECK(model.launches.size() == resets++);
    model.clock += 100;
  };
  CHECK(tune({32, 64}, {.reset = reset, .cold_cache = true}).ranked.at(0).milliseconds == 1);
  CHECK(resets == model.launches.size());
  CHECK(model.fills == std::vector<std::size_t>(resets, 2 * model_driver::l2_bytes));
  CHECK(model.allocations == 0);
  CHECK(!tune({32, 64}).from_cache);
  CHECK(tune({32, 64}, {.cold_cache = true}).from_cache);
  CHECK_THROWS_WITH(tune({32, 64}, {.reset = [] { throw std::logic_error("no input"); }}),
                    says("reset failed before a run of 32: no input"));
}

TEST_CASE_METHOD(tuner, "a wrong answer does not win, even if it was remembered") {
  CHECK(tune({32, 64, 128}).best() == 64);
  int checks = 0;
  const auto is_right = [&] {
    ++checks;
    const unsigned threads = model.launches.back().config.blockDimX;
    if (threads == 128) throw std::out_of_range("row 7");
    return threads != 64;
  };
  const auto result = tune({32, 64, 128}, {.check = is_right});
  CHECK(checks == 3);
  CHECK(result.best() == 32);
  CHECK(result.failed.at(0).failure == "check returned false");
  CHECK(result.failed.at(1).failure == "check threw: row 7");
  CHECK(tune({32, 64, 128}, {.check = is_right}).from_cache);
  // NOLINTNEXTLINE(bugprone-std-exception-baseclass): what is tested
  CHECK_THROWS_WITH(tune({32}, {.check = []() -> bool { throw 1; }}), says("32: check threw"));
}

TEST_CASE_METHOD(tuner, "a budget that ends names what was not tried") {
  std::string heard;
  const auto note = [&](const jit::tune_progress& step) { heard += step.failure + ';'; };
  const auto result = tune({2000, 32, 64, 128}, {.progress = note, .budget = 1ns});
  CHECK(result.ranked.size() == 1);
  CHECK(result.timings.at(0).runs == 1);
  CHECK(result.failed.size() == 1);
  CHECK(result.untried.size() == 2);
  CHECK(!result.complete);
  CHECK_THAT(heard, says(";;not tried: the budget ended;not tried"));

  const auto ample = tune({2000, 32, 64, 128}, {.budget = std::chrono::hours::max()});
  CHECK((ample.complete && !ample.from_cache && ample.best() == 64));
  CHECK_THROWS_WITH(tune({32}, {.budget = 0s}), says("budget is 0 s"));
  CHECK_THROWS_WITH(tune({32}, {.budget = -2ms}), says("budget is -0.002 s"));
}

TEST_CASE_METHOD(tuner, "losers are dropped early, and close ones get more runs") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): seeded on purpose
  std::normal_distribution noise(1.0, 0.03);
  const auto run = [&](double time) { model.clock += time * noise(random); };
  const auto close = jit::tune(stream, "close", {1.0, 3.0, 1.0001}, run);
  CHECK(close.tied);
  CHECK(close.timings.at(0).runs == 120);
  CHECK(close.timings.at(1).runs == 120);
  CHECK(close.timings.at(2).runs == 3);
  CHECK((close.timings.at(0).spread > 0.03 && close.timings.at(0).spread < 0.05));
  CHECK_THAT(close.table(), says("cannot be told apart"));
  CHECK(jit::tune(stream, "close", {1.0, 3.0, 1.0001}, run).table() == close.table());
  CHECK(!jit::tune(stream, "far", {1.0, 1.2}, run).tied);

  std::vector<double> times(12);
  for (double time = 1; double& own : times) own = std::exchange(time, time + 0.011);
  int right = 0;
  for (int round = 0; round < 20; ++round)
    right += jit::tune(stream, "many", times, run, {.remember = false}).best() < 1.02 ? 1 : 0;
  CHECK(right >= 19);
}
