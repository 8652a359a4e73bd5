// What a person reads of a tuning.
#include <pty.h>
#include <unistd.h>

#include <numeric>

#include "tuner.hpp"

using namespace std::chrono_literals;

TEST_CASE_METHOD(tuner, "progress has the best so far, and the time left within the budget") {
  std::vector<jit::tune_progress> steps;
  const auto note = [&](const jit::tune_progress& step) { steps.push_back(step); };
  tune({2000, 128, 64, 32}, {.progress = note});
  REQUIRE(steps.size() == 4);
  CHECK(steps[0].best.empty());
  CHECK((steps[1].best == "128" && steps[1].best_milliseconds == 2));
  CHECK((steps[3].best == "64" && steps[3].best_milliseconds == 1));
  CHECK(steps[1].time_left > 0s);
  CHECK(steps[3].time_left == 0s);

  steps.clear();
  tune({32, 64, 128}, {.progress = note, .remember = false, .budget = 1ns});
  CHECK((steps.at(0).tried && steps[0].time_left == 0s));

  steps.clear();
  tune({32, 64, 128}, {.progress = note, .remember = false, .trials = 2});
  REQUIRE(steps.size() == 3);
  CHECK((steps[1].tried && steps[1].time_left == 0s));
  CHECK((!steps[2].tried && steps[2].done == 3));
  CHECK(steps[2].failure == "not tried: the trials ended");
}

TEST_CASE_METHOD(tuner, "the terminal's reporter writes over one line, and is quiet when piped") {
  const jit::tune_options options{.progress = jit::terminal_progress()};
  CHECK(stderr_of([&] { tune({32, 2000, 64}, options); }).empty());

  int screen = -1;
  int terminal = -1;
  const winsize narrow{24, 48, 0, 0};
  if (openpty(&screen, &terminal, nullptr, nullptr, &narrow) != 0) SKIP("there are no terminals");
  const int usual = dup(STDERR_FILENO);
  dup2(terminal, STDERR_FILENO);
  options.progress({1, 4, "32", "", true, "32", 3.14159, 11.2s});
  options.progress({2, 4, "2000", "too wide", true, "32", 3.14159, 5s});
  options.progress({3, 4, "64", "not tried", false, "32", 3.14159});
  options.progress({4, 4, "128", "not tried", false, "32", 3.14159});
  dup2(usual, STDERR_FILENO);
  std::string shown;
  for (char next = 0; next != '\n' && read(screen, &next, 1) == 1;) shown += next;
  for (const int file : {usual, terminal, screen}) close(file);
  CHECK(shown ==
        "\rTuning: 1 of 4, 12 s left, best 3.142 ms: 32\033[K"
        "\rTuning: 2 of 4, 1 failed, 5 s left, best 3.142 \033[K"
        "\rTuning: 2 of 4, 1 failed, best 3.142 ms: 32\033[K\r\n");
}

TEST_CASE_METHOD(tuner, "the table shows the leaders and counts the rest") {
  std::vector<int> many(20);
  std::iota(many.begin(), many.end(), 1);
  auto result = jit::tune(stream, "many", many, [&](int time) {
    if (time > 13) throw ec::error("too slow");
    model.clock += time;
  });
  result.untried.push_back({21, "21", 0, ""});
  const std::string table = result.table();
  CHECK(std::ranges::count(table, '\n') == 17);
  CHECK_THAT(
      table,
      says("\n10           10.0000    10.00    0.0%     3\n14         failed: too slow\n",
           "\n18         failed: too slow\nNot shown: 3 slower, 2 more failed, 1 not tried.\n"));
}

TEST_CASE_METHOD(tuner, "a result's CSV has each candidate, with a column for each part") {
  const std::vector<std::tuple<dim3, std::string>> space{
      {{64}, "plain"}, {{8, 4}, "a \"b\"\nc"}, {{32}, "refused"}};
  const auto result = jit::tune(stream, "parts", space, [&](dim3 block, const std::string& kind) {
    if (kind == "refused") throw ec::error("no, never\nand why");
    model.clock += block.x / 16.0;
  });
  CHECK(result.csv() ==
        "part 1,part 2,milliseconds,spread,runs,failure\n"
        "\"(8, 4)\",\"a \"\"b\"\"\nc\",0.5,0,15,\n"
        "\"(64, 1)\",plain,4,0,3,\n"
        "\"(32, 1)\",refused,,,,\"no, never\"\n");
  CHECK(tune({32, 64}, {.trials = 1}).csv() ==
        "candidate,milliseconds,spread,runs,failure\n32,3,0,15,\n64,,,,not tried\n");

  struct tile {
    int side;
  };
  const auto unnamed =
      jit::tune(stream, "tiles", {std::tuple(1, tile{32}), std::tuple(1, tile{64})},
                [&](int, tile own) { launch(own.side); });
  CHECK_THAT(unnamed.csv(), says("candidate,milli", "\n\"(1, candidate 1)\",1,"));
}
