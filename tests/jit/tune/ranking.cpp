// What a tuning gives and remembers, against the model of a driver.
#include <array>
#include <cstring>

#include "tuner.hpp"

namespace {

struct padded {
  char rows;
  float weight;
};

struct with_bits {
  int rows : 3;
  int more;
};

struct named {
  const char* name;
  int pause;

  friend std::ostream& operator<<(std::ostream& out, const named& own) { return out << own.name; }
};

struct opaque {
  std::string name;
};

}  // namespace

TEST_CASE_METHOD(tuner, "tune ranks what ran and reports what failed") {
  std::string heard;
  const auto result = tune({32, 2000, 64, 128}, {.progress =
                                                     [&](const jit::tune_progress& step) {
                                                       heard += std::to_string(step.done) + '/' +
                                                                std::to_string(step.total) +
                                                                (step.failure.empty() ? " " : "! ");
                                                     },
                                                 .repeats = 3});
  CHECK(result.best() == 64);
  CHECK(result.ranked.back().milliseconds == 3.0);
  CHECK(result.failed.at(0).candidate == 2000);
  CHECK_THAT(result.failed.at(0).failure, says("2000", "1024"));
  CHECK(heard == "1/4 2/4! 3/4 4/4 ");
  CHECK(model.launches.size() == 12);
  CHECK_THAT(result.table(),
             says("64            1.0000     1.00    0.0%     3\n128           2.0000 ",
                  "2000       failed: "));
}

TEST_CASE_METHOD(tuner, "the first run is not timed, and the rank is by median") {
  int runs = 0;
  const auto result = jit::tune(nullptr, "slow start", {1, 2},
                                [&](int candidate) {
                                  constexpr float times[] = {900, 1, 4, 2};
                                  model.clock += candidate == 1 ? times[runs++] : 5;
                                },
                                {.repeats = 3});
  CHECK(result.best() == 1);
  CHECK(result.ranked.front().milliseconds == 2.0);
}

TEST_CASE_METHOD(tuner, "tune fails only with no candidate, or none that runs") {
  CHECK_THROWS_WITH(tune({}), says("\"k\"", "no candidates"));
  CHECK_THROWS_WITH(tune({0, 2000}), says("every candidate failed", "is 0", "is 2000"));
  CHECK_THROWS_WITH(tune({32}, {.repeats = 0}), says("repeats is 0"));
}

TEST_CASE_METHOD(tuner,
                 "times are remembered per device, name and candidate, until the kernel changes") {
  CHECK(!tune({32, 64, 2000}).from_cache);
  model.milliseconds[32] = 0.5F;
  const auto again = tune({32, 64, 2000});
  CHECK(again.from_cache);
  CHECK(again.best() == 64);
  CHECK(again.failed.size() == 1);
  CHECK(tune({32, 64, 2000}, {.remember = false}).best() == 32);
  CHECK(tune({64, 32}).from_cache);
  CHECK(!tune({32, 64, 128}).from_cache);
  CHECK(!tune({32, 64}, {}, "another").from_cache);
  CHECK(!tune({32, 64}, {}, "k", 1).from_cache);
  kernel = compile("__trap();");
  CHECK(!tune({32, 64}).from_cache);
  CHECK(tune({32, 64}).from_cache);
}

TEST_CASE_METHOD(tuner, "a damaged tuning record gives a fresh run") {
  CHECK(tune({32, 64}).best() == 64);
  for (const fs::path& record : records()) fs::resize_file(record, fs::file_size(record) - 1);
  model.milliseconds[32] = 0.5F;
  CHECK(tune({32, 64}).best() == 32);
  CHECK(tune({32, 64}).from_cache);
}

TEST_CASE_METHOD(tuner, "new values of a struct that does not print get a new ranking") {
  const auto is_remembered = [&](const auto& candidate) {
    return jit::tune(stream, "struct", std::vector{candidate}, [&](const auto&) { launch(32); })
        .from_cache;
  };
  const auto with_padding = [](char rows, int filler) {
    padded value{};
    std::memset(&value, filler, sizeof value);
    value.rows = rows;
    value.weight = 1;
    return value;
  };
  CHECK(!is_remembered(with_padding(1, 0)));
  CHECK(is_remembered(with_padding(1, 0x55)));
  CHECK(!is_remembered(with_padding(2, 0)));
  for (const char rows : {'a', 'b'}) {
    CHECK(!is_remembered(std::pair(1, with_padding(rows, 1))));
    CHECK(is_remembered(std::pair(1, with_padding(rows, 2))));
  }
  CHECK(!is_remembered(with_bits{1, 0}));
  CHECK(!is_remembered(with_bits{2, 0}));
  CHECK(!is_remembered(std::tuple(1.0)));
  CHECK(!is_remembered(std::tuple(1.00000001)));
  CHECK(!is_remembered(kernel));
  CHECK(is_remembered(kernel));

  CHECK(!is_remembered(opaque{"a"}));
  CHECK(!is_remembered(opaque{"a"}));
  CHECK_THAT(jit::tune(stream, "k", {opaque{}}, [&](const opaque&) { launch(32); }).table(),
             says("not remembered", "operator<<"));
}

TEST_CASE_METHOD(tuner, "other counts of launches or of repeats get a new ranking") {
  const auto tuned = [&](int launches_of_64, int repeats) {
    const auto run = [&](int threads) {
      for (int n = threads == 64 ? launches_of_64 : 1; n > 0; --n) launch(threads);
    };
    return jit::tune(stream, "k", {32, 64}, run, {.repeats = repeats});
  };
  CHECK(tuned(1, 1).best() == 64);
  CHECK(tuned(9, 1).best() == 32);
  CHECK(!tuned(9, 20).from_cache);
  CHECK(tuned(1, 1).from_cache);
}

TEST_CASE_METHOD(tuner, "other grids get a ranking of their own") {
  const auto is_remembered = [&](int blocks) {
    return jit::tune(stream, "k", {32, 64}, [&](int threads) { launch(threads, stream, blocks); })
        .from_cache;
  };
  CHECK(!is_remembered(1));
  CHECK(!is_remembered(900));
  CHECK(is_remembered(1));
  CHECK(is_remembered(900));
}

TEST_CASE_METHOD(tuner, "candidates that print only a part are told apart by their arguments") {
  model.parameter_sizes = {8, 4};
  std::array<std::byte, 16> memory{};
  model.device_memory = {memory};
  const auto pauses =
      jit::program("__global__ void k(std::size_t*, int) {}", {.pre_include = {"cstddef"}})
          .kernel("k");
  int calls = 0;
  const auto tuned = [&](int first, int second) {
    void* const buffer = &memory.at(++calls % 2 == 0 ? 0 : 8);
    const std::vector<named> both{{"rows", first}, {"tiles", second}};
    return jit::tune(stream, "k", both, [&](const named& own) {
      ec::launch(stream, ec::grid_dims(1) & ec::block_dims(32), pauses, buffer, own.pause);
      model.clock += own.pause;
    });
  };
  CHECK(tuned(1, 90).best().pause == 1);
  CHECK(tuned(90, 1).best().pause == 1);
  CHECK(tuned(90, 1).from_cache);
}

TEST_CASE_METHOD(tuner, "pointers to functions are remembered only if their launches differ") {
  using chooser = unsigned (*)();
  const chooser narrow = [] { return 32U; };
  const chooser wide = [] { return 64U; };
  const auto by_block = [&](chooser threads, int) { launch(static_cast<int>(threads())); };
  const auto by_time = [&](chooser pause, int) {
    launch(64);
    model.clock += pause();
  };
  for (const bool is_second : {false, true}) {
    CHECK(jit::tune(stream, "a", jit::combinations({narrow, wide}, {0}), by_block).from_cache ==
          is_second);
    const auto space =
        jit::combinations({is_second ? wide : narrow, is_second ? narrow : wide}, {0});
    const auto result = jit::tune(stream, "b", space, by_time);
    CHECK(std::get<0>(result.best()) == narrow);
    CHECK_THAT(result.note, says("not remembered", "pointers to functions"));
  }
}

TEST_CASE("combinations gives every tuple, and refuses none or too many") {
  using row = std::tuple<int, char, bool>;
  CHECK(jit::combinations(std::array{1, 2}, std::string("ab"), std::vector{true}) ==
        std::vector<row>{{1, 'a', true}, {1, 'b', true}, {2, 'a', true}, {2, 'b', true}});
  CHECK(jit::combinations({1, 2, 3}, {0.5}).back() == std::tuple(3, 0.5));
  const std::vector<int> many(1024);
  CHECK_THROWS_WITH(jit::combinations(many, std::vector<int>(), many),
                    says("axis 2 of 3 is empty"));
  CHECK_THROWS_WITH(jit::combinations(many, many, many, many, many, many, many),
                    says("1024 by 1024", "over 1048576"));
}
