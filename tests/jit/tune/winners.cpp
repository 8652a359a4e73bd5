// The remembered best for a size, against the model of a driver.
#include <cmath>

#include "tuner.hpp"

namespace {

struct tile {
  int side;
};

struct opaque {
  std::string name;
};

struct sizes : tuner {
  const std::vector<std::tuple<int, bool>> space = jit::combinations({1, 2, 4, 8}, {false, true});

  /// The winner is `{side, true}`, and then come those nearest to it.
  void tune_for(const jit::problem_size& problem, int side, const char* name = "k",
                std::optional<long long> trials = {}) {
    const auto run = [&](int own, bool is_wide) {
      launch(64);
      model.clock += std::abs(own - side) + (is_wide ? 0 : 0.5);
    };
    std::ignore = jit::tune(stream, name, space, run, {.trials = trials, .problem = problem});
  }

  int side_for(const jit::problem_size& problem) {
    return get<0>(jit::winners(stream, "k", space).nearest(problem).value_or(std::tuple(0, false)));
  }
};

}  // namespace

TEST_CASE_METHOD(sizes, "the nearest problem is found by ratios, with no launch") {
  CHECK(side_for({100, 100}) == 0);
  tune_for({100, 100}, 1);
  tune_for({1000, 100}, 2);
  tune_for({100, std::size_t{10000}}, 4);
  tune_for({100, 100}, 8, "another");
  model.launches.clear();
  CHECK(side_for({100, 100}) == 1);
  CHECK(side_for({310, 100}) == 1);
  CHECK(side_for({320, 100}) == 2);
  CHECK(side_for({400, 4100.5}) == 4);
  CHECK(side_for({0, 0}) == 1);
  CHECK(side_for(std::vector{1L << 40, 1L}) == 2);
  CHECK(model.launches.empty());
  CHECK(jit::winners(stream, "k", space).problems() ==
        std::vector<jit::problem_size>{{100, 100}, {100, 10000}, {1000, 100}});
  CHECK(jit::winners(model_driver::stream_on(1), "k", space).problems().empty());

  CHECK_THROWS_WITH(side_for({100}), says("\"k\"", "{100} is not as long", "{100, 100}"));
  CHECK_THROWS_WITH(side_for({}), says("not as long"));
  CHECK_THROWS_WITH(side_for({-1, 1}), says("not negative"));
  CHECK_THROWS_WITH(side_for({INFINITY, 1}), says("finite"));
  jit::set_cache_options({.directory = cache, .enabled = false});
  CHECK(side_for({100, 100}) == 0);
}

TEST_CASE_METHOD(sizes, "a winner is the fastest that is legal, and in the space that is given") {
  tune_for({10}, 8);
  std::ignore = jit::tune(stream, "k", {std::tuple(16, true)}, [&](int, bool) { launch(64); },
                          {.problem = {1000}});
  const jit::winners best(stream, "k", jit::combinations({16, 4, 2}, {true, false}));
  CHECK(best.nearest({10}) == std::tuple(4, true));
  CHECK(best.nearest({10}, [](int, bool is_wide) { return !is_wide; }) == std::tuple(4, false));
  CHECK(best.nearest({999}) == std::tuple(16, true));
  CHECK(best.nearest({999}, [](const auto& own) { return get<0>(own) < 4; }) ==
        std::tuple(2, true));
  CHECK(!best.nearest({10}, [](int, bool) { return false; }));
}

TEST_CASE_METHOD(sizes, "a struct's winner is found wherever it stands in the list") {
  std::ignore = jit::tune(stream, "k", std::vector<tile>{{32}, {64}, {128}},
                          [&](tile own) { launch(own.side); });
  const jit::winners best(stream, "k", std::vector<tile>{{128}, {32}, {7}, {64}});
  CHECK(best.nearest({}).value_or(tile{}).side == 64);
  CHECK(!best.nearest({5}));
  const tile two[]{{128}, {32}};
  CHECK(jit::winners(stream, "k", two).nearest({}).value_or(tile{}).side == 128);
  CHECK_THROWS_WITH(jit::winners(stream, "k", std::vector<opaque>(1)), says("operator<<"));
}

TEST_CASE_METHOD(sizes, "winners and times come from shipped caches, beside one's own") {
  const fs::path first = cache / "first";
  const fs::path second = cache / "second";
  jit::set_cache_options({.directory = first});
  tune_for({10}, 1);
  jit::set_cache_options({.directory = second});
  tune_for({100}, 2);

  jit::set_cache_options({.directory = cache / "own", .read_only_directories = {first, second}});
  model.launches.clear();
  tune_for({100}, 2);
  CHECK(model.launches.size() == space.size());
  CHECK(!fs::exists(cache / "own"));
  tune_for({1000}, 4);
  CHECK((side_for({9}) == 1 && side_for({90}) == 2 && side_for({900}) == 4));
}

TEST_CASE_METHOD(sizes, "a shipped winner beats one's own slower one, unless it is of other code") {
  const fs::path shipped = cache / "shipped";
  jit::set_cache_options({.directory = shipped});
  tune_for({10}, 8);
  for (const bool has_changed : {false, true}) {
    const fs::path own = cache / (has_changed ? "changed" : "same");
    jit::set_cache_options({.directory = own});
    if (has_changed) kernel = compile("__trap();");
    tune_for({10}, 8, "k", 1);
    jit::set_cache_options({.directory = own, .read_only_directories = {shipped}});
    CHECK(side_for({10}) == (has_changed ? 1 : 8));
  }
}

TEST_CASE_METHOD(sizes, "a damaged record costs only what it held") {
  const auto& code = records();  // GCC 14 crashes on a const vector here, by import
  tune_for({10}, 8);
  for (const fs::path& record : records()) {
    if (std::ranges::find(code, record) != code.end()) continue;
    fs::resize_file(record, fs::file_size(record) - 1);
    const int side = side_for({10});
    CHECK((side == 8 || side == 0));
    tune_for({10}, 8);
    CHECK(side_for({10}) == 8);
  }
}
