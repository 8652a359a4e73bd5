#include "support/jit.hpp"
#include "support/model_driver.hpp"

namespace {

struct tuner : fresh_cache {
  model_driver model;
  jit::kernel<> kernel = compile("");

  tuner() { model.milliseconds = {{32, 3.F}, {64, 1.F}, {128, 2.F}}; }

  static jit::kernel<> compile(const std::string& body) {
    return jit::program("__global__ void k() {" + body + '}').kernel("k");
  }

  jit::tuning<int> tune(const std::vector<int>& candidates, const jit::tune_options& options = {},
                        const char* name = "k", int device = 0) const {
    CUstream stream = model_driver::stream_on(device);
    return jit::tune(
        stream, name, candidates,
        [&](int threads) {
          ec::launch(stream, ec::grid_dims(1) & ec::block_dims(threads), kernel);
        },
        options);
  }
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
  CHECK_THAT(result.table(), says("64            1.0000     1.00\n128           2.0000     2.00\n",
                                  "2000       failed: "));
}

TEST_CASE_METHOD(tuner, "the first run is not timed, and the rank is by median") {
  int runs = 0;
  const auto result = jit::tune(nullptr, "slow start", {1, 2},
                                [&](int candidate) {
                                  constexpr float times[] = {900, 1, 500, 2};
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

TEST_CASE_METHOD(
    tuner, "a result is remembered per device, name and candidates, until the kernel changes") {
  CHECK(!tune({32, 64, 2000}).from_cache);
  model.milliseconds[32] = 0.5F;
  const auto again = tune({32, 64, 2000});
  CHECK(again.from_cache);
  CHECK(again.best() == 64);
  CHECK(again.failed.size() == 1);
  CHECK(tune({32, 64, 2000}, {.remember = false}).best() == 32);
  CHECK(!tune({32, 64}).from_cache);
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
