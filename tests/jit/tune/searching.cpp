// Tunings that search and go on where they stopped, against the model of a driver.
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <numeric>
#include <set>

#include "tuner.hpp"

using namespace std::chrono_literals;

namespace {

using point = std::tuple<int, int>;

/// 400 candidates, whose time is least at `aim`.
struct searching : tuner {
  std::vector<point> space;
  point aim{13, 6};
  std::map<point, int> calls;
  std::vector<point> order;
  std::function<void(const point&)> also = [](const point&) {};

  searching() {
    std::vector<int> axis(20);
    std::iota(axis.begin(), axis.end(), 1);
    space = jit::combinations(axis, axis);
  }

  jit::tuning<point> tuned(const jit::tune_options& options) {
    calls.clear();
    order.clear();
    const auto run = [&](const point& at) {
      if (++calls[at] == 1) order.push_back(at);
      also(at);
      launch(64);
      model.clock += std::abs(get<0>(at) - get<0>(aim)) + std::abs(get<1>(at) - get<1>(aim));
    };
    return jit::tune(stream, "bowl", space, run, options);
  }

  /// Those that were run for more than their first run.
  [[nodiscard]] std::set<point> timed() const {
    std::set<point> all;
    for (const auto& [at, count] : calls) {
      if (count > 1) all.insert(at);
    }
    return all;
  }
};

bool are_apart(const std::set<point>& some, const std::set<point>& others) {
  return std::ranges::none_of(some, [&](const point& at) { return others.contains(at); });
}

}  // namespace

TEST_CASE_METHOD(searching,
                 "trials begin with the list's first, and find the best of ten times as many") {
  for (const point& own : {point{13, 6}, point{3, 17}}) {
    aim = own;
    const auto result = tuned({.remember = false, .trials = 40});
    CHECK(result.best() == aim);
    CHECK(order.front() == space.front());
    CHECK((order.size() == 40 && result.ranked.size() == 40 && result.untried.size() == 360));
    CHECK(!result.complete);
  }
  CHECK_THROWS_WITH(tuned({.trials = 0}), says("trials is 0"));
  CHECK_THROWS_WITH(tuned({.trials = -3}), says("trials is -3"));
}

TEST_CASE_METHOD(searching, "each call adds its trials to those before it, until all are timed") {
  space.resize(30);
  also = [](const point& at) {
    if (get<1>(at) % 3 == 0) throw ec::error("refused");
  };
  std::set<point> known;
  for (const std::size_t tried : {12UL, 24UL, 30UL}) {
    const auto result = tuned({.repeats = 3, .trials = 12});
    CHECK(result.ranked.size() + result.failed.size() == tried);
    CHECK(result.complete == (tried == 30));
    CHECK(!result.from_cache);
    CHECK(are_apart(timed(), known));
    known.merge(timed());
  }
  for (const jit::tune_options& options : {jit::tune_options{.repeats = 3, .trials = 1},
                                           {.repeats = 3, .budget = 1h},
                                           {.repeats = 3}}) {
    const auto result = tuned(options);
    CHECK((result.from_cache && result.complete && timed().empty()));
  }
}

TEST_CASE_METHOD(searching, "a tuning that is killed goes on, and times nothing twice") {
  space.resize(40);
  for (const bool searches : {true, false}) {
    const jit::tune_options options{.repeats = 1,
                                    .trials = searches ? std::optional(20) : std::nullopt,
                                    .problem = {searches ? 1 : 2}};
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    const pid_t child = fork();
    if (child == 0) {
      also = [&](const point& at) {
        if (order.size() > 15) raise(SIGKILL);
        if (calls[at] == 2) std::ignore = write(ends[1], &at, sizeof at);
      };
      tuned(options);
      _exit(0);
    }
    close(ends[1]);
    std::set<point> before;
    for (point at; read(ends[0], static_cast<void*>(&at), sizeof at) > 0;) before.insert(at);
    close(ends[0]);
    int status = 0;
    waitpid(child, &status, 0);
    CHECK((WIFSIGNALED(status) && before.size() == 15));

    CHECK(tuned(options).ranked.size() == (searches ? 35 : 40));
    CHECK(timed().size() == (searches ? 20 : 25));
    CHECK(are_apart(timed(), before));
  }
}

TEST_CASE_METHOD(searching,
                 "a changed kernel inherits no time, and is not compiled for each old one") {
  tuned({.trials = 30});
  kernel = compile("__trap();");
  aim = {3, 17};
  const auto result = tuned({.trials = 10});
  CHECK((order.size() == 10 && timed().size() == 10 && result.ranked.size() == 10));
  CHECK(jit::winners(stream, "bowl", space).nearest({}) == result.best());
  CHECK(tuned({.trials = 5}).ranked.size() == 15);
}

TEST_CASE_METHOD(tuner, "an edit that leaves the winner's code alone ends the others' standings") {
  const std::vector space{1, 2, 3};
  const auto tuned = [&](const std::string& edit, const jit::tune_options& options) {
    const jit::program program("template <int N> __global__ void k() { if constexpr (N > 1) " +
                               edit + "; }");
    const auto run = [&](int n) {
      ec::launch(stream, ec::grid_dims(1) & ec::block_dims(64),
                 program.kernel("k<" + std::to_string(n) + '>'));
      model.clock += n;
    };
    return jit::tune(stream, "edit", space, run, options);
  };
  const auto second_best = [&] {
    return jit::winners(stream, "edit", space).nearest({}, [](int n) { return n > 1; });
  };
  tuned("__nanosleep(1)", {});
  CHECK(tuned("__nanosleep(1)", {.budget = 1ns}).complete);
  CHECK(second_best() == 2);

  const auto result = tuned("__nanosleep(2)", {.budget = 1ns});
  CHECK((result.from_cache && !result.complete));
  CHECK(!second_best());
}

TEST_CASE_METHOD(searching, "once a failure is mended, the other failures count as untried") {
  space.resize(40);
  also = [](const point& at) {
    if (get<0>(at) > 1) throw ec::error("refused");
  };
  CHECK(tuned({}).failed.size() == 20);
  also = [](const point&) {};
  CHECK(!tuned({.trials = 10}).complete);
  const auto result = tuned({.trials = 10});
  CHECK((result.complete && result.ranked.size() == 40));
}

TEST_CASE_METHOD(searching, "winners follow a tuning of all candidates before it ends") {
  space.resize(6);
  const point before = tuned({}).best();
  const auto stop = [&](const jit::tune_progress&) {
    if (order.back() == before) throw std::logic_error("stopped");
  };
  CHECK_THROWS_WITH(tuned({.progress = stop, .check = [&] { return order.back() != before; }}),
                    "stopped");
  CHECK(jit::winners(stream, "bowl", space).nearest({}) == point{1, 5});
}

TEST_CASE_METHOD(searching, "searches that begin together make different choices") {
  std::set<point> others;
  const auto meanwhile = [&](const jit::tune_progress& step) {
    if (step.done > 1) return;
    for (const auto& row : tuned({.trials = 5}).ranked) others.insert(row.candidate);
  };
  const auto result = tuned({.progress = meanwhile, .trials = 6});
  CHECK(others.size() == 6);
  CHECK(std::ranges::count_if(
            result.ranked, [&](const auto& row) { return others.contains(row.candidate); }) <= 3);
}

TEST_CASE_METHOD(searching, "a change to one candidate's launches is seen, however slow that was") {
  const point slowest = tuned({.trials = 10}).ranked.back().candidate;
  const double before = tuned({.trials = 1}).ranked.back().milliseconds;
  also = [&](const point& at) {
    if (at == slowest) launch(32);
  };
  CHECK(tuned({.trials = 2}).ranked.back().milliseconds == before + 3);
}

TEST_CASE_METHOD(searching, "a tuning of a few candidates leaves the standings of the others") {
  const point best = tuned({.trials = 30}).best();
  const std::vector<point> whole = std::exchange(space, {space.front()});
  CHECK(tuned({}).ranked.size() == 1);
  space = whole;
  CHECK(jit::winners(stream, "bowl", space).nearest({}) == best);
  CHECK(tuned({.trials = 1}).ranked.size() == 31);
}

TEST_CASE_METHOD(searching,
                 "earlier candidates get half of a budget, and the others guide the search") {
  tuned({.repeats = 3, .trials = 40});
  const std::set<point> known = timed();
  also = [&](const point& at) {
    if (known.contains(at)) std::this_thread::sleep_for(500ms);
  };
  const auto result = tuned({.repeats = 3, .budget = 4s, .trials = 3});
  CHECK(result.best() == aim);
  CHECK(timed().size() == 3);
  CHECK(are_apart(timed(), known));
  CHECK(order.size() <= 7);

  also = [](const point&) {};
  CHECK(tuned({.repeats = 3, .trials = 1}).ranked.size() == 44);
}

TEST_CASE_METHOD(searching, "a tuning is complete once calls have reached all between them") {
  space.resize(6);
  tuned({.repeats = 1, .trials = 5});
  const auto briefly = [&] { return tuned({.repeats = 1, .budget = 1ns}); };
  CHECK(!briefly().complete);
  CHECK_THAT(briefly().table(), says("4 tried in earlier calls, 1 not tried"));
  tuned({.repeats = 1, .trials = 1});
  CHECK(briefly().complete);
  CHECK_THAT(briefly().csv(), says(",,,tried in an earlier call\n"));
  kernel = compile("__trap();");
  CHECK(!briefly().complete);
}

TEST_CASE_METHOD(tuner, "the last run of a budget goes to a candidate that lacks one") {
  model.milliseconds = {{32, 1.F}, {64, 1.05F}};
  for (const std::vector<int>& both : {std::vector{32, 64}, {64, 32}}) {
    jit::tune_options options{.repeats = 4, .problem = {both[0]}};
    tune({32}, options);
    // After two first runs, and three that screen the new one.
    options.reset = [runs = 0]() mutable {
      if (++runs == 6) std::this_thread::sleep_for(1s);
    };
    options.budget = 1s;
    const auto result = tune(both, options);
    CHECK((result.complete && result.timings.at(0).runs == 4));
  }
}

TEST_CASE_METHOD(searching, "a tuning that ends later keeps what another found meanwhile") {
  const auto meanwhile = [&](const jit::tune_progress& step) {
    if (step.done == 2) tuned({.trials = 40});
  };
  CHECK(tuned({.progress = meanwhile, .trials = 2}).best() != aim);
  CHECK(jit::winners(stream, "bowl", space).nearest({}) == aim);
}

TEST_CASE_METHOD(searching, "a call in which all fail is not repeated by the next") {
  space.resize(16);
  std::set<point> failed;
  also = [&](const point& at) {
    if (!failed.contains(at) && failed.size() == 14) return;
    failed.insert(at);
    throw ec::error("refused");
  };
  CHECK_THROWS_WITH(tuned({.trials = 6}), says("that was tried failed", "Not shown: 1 more"));
  CHECK_THROWS_WITH(tuned({.trials = 6}), says("Not shown: 7 more"));
  CHECK(tuned({.trials = 6}).ranked.size() == 2);
}

TEST_CASE_METHOD(searching, "a winner that now fails wins no more, and costs no trial") {
  const auto before = tuned({.trials = 10});
  const auto result = tuned({.check = [&] { return order.back() != before.best(); }, .trials = 1});
  CHECK((result.ranked.size() == 10 && result.failed.size() == 1));
  CHECK(jit::winners(stream, "bowl", space).nearest({}) == result.best());

  CHECK_THROWS(tuned({.check = [] { return false; }, .trials = 1}));
  CHECK(!jit::winners(stream, "bowl", space).nearest({}));
  CHECK(tuned({.trials = 2}).ranked.size() >= 12);
}

TEST_CASE_METHOD(searching, "a new problem starts from the winners of the nearest ones") {
  for (const int size : {10, 1000, 100}) {
    aim = size == 10 ? point{3, 17} : size == 100 ? point{13, 6} : point{18, 18};
    REQUIRE(tuned({.trials = 40, .problem = {size, 7}}).best() == aim);
  }
  CHECK(!tuned({.trials = 4, .problem = {200, 7}}).from_cache);
  CHECK(order == std::vector<point>{{13, 6}, {18, 18}, {3, 17}, space.front()});
  CHECK(timed().size() == 4);

  CHECK_THROWS_WITH(tuned({.problem = {200}}), says("\"bowl\"", "{200}", "such as {10, 7}"));
  CHECK_THROWS_WITH(tuned({.problem = {200, -1}}), says("{200, -1}", "not negative"));
  CHECK_THROWS_WITH(tuned({.problem = {200, NAN}}), says("finite"));
  CHECK(order.empty());
}

TEST_CASE_METHOD(searching, "a search's compiles run while earlier candidates are timed") {
  jit::set_workers(2);
  const jit::program program("template <int, int> __global__ void k() {}");
  std::string events;
  std::set<point> seen;
  const auto run = [&](auto& to, int x, int y) {
    if (seen.emplace(x, y).second) events += 's';
    ec::launch(to, ec::grid_dims(1) & ec::block_dims(64),
               program.kernel("k<" + std::to_string(x) + ", " + std::to_string(y) + '>'));
  };
  const auto note = [&](const jit::tune_progress& step) { events += step.tried ? "t" : ""; };
  const std::uint64_t before = builds();
  CHECK(jit::tune(stream, "k", space, run, {.progress = note, .trials = 7}).ranked.size() == 7);
  // Three others have been started whenever one is timed.
  CHECK(events == "sssststststttt");
  CHECK(jit::tune(stream, "k", space, run, {.trials = 2}).ranked.size() == 9);
  CHECK(builds() == before + 9);
}
