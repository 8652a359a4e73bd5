// kernel_template and its fallback, against the model of a driver.
#include <malloc.h>
#include <sys/wait.h>

#include <future>

#include "support/model_graphs.hpp"
#include "tools/workers.hpp"
// This one imports.
#include "support/jit.hpp"

namespace {

constexpr auto family_source = R"(
  template <int N> struct put {
    static_assert(N != 13, "unlucky");
    __device__ void operator()(auto, int* x) const { *x = N; }
  };
  template <int N> struct stored {
    struct shared_storage { char bytes[N]; };
    __device__ void operator()(auto, shared_storage&, int*) const {}
  };
  template <class T, auto V> struct pair { __device__ void operator()(auto, int* x) const { *x = sizeof(T) + V; } };)";

constexpr auto one_warp = ec::grid_dims(1) & ec::block_dims<32>();

struct serving : fresh_cache {
  model_graphs model;
  CUstream stream = model_driver::stream_on(0);
  jit::program program{family_source};
  jit::kernel_template<> plain = program.kernel_template("put");
  jit::kernel_template<void (*)(int*)> put = plain.with_fallback(model_kernel<2901, int*>);
  int* none = nullptr;
  std::optional<jit::kernel_template<void (*)()>> blocker;

  serving() { jit::set_workers(1); }

  /// No compile begins until `blocker` is reset.
  void block_the_worker() {
    blocker = jit::program(endless_source()).kernel_template("f").with_fallback(model_kernel<2902>);
    ec::launch(stream, one_warp, (*blocker)());
  }

  void launch(int n) const { ec::launch(stream, one_warp, put(n), none); }

  [[nodiscard]] std::string bytes_of(const jit::specialization& kernel) const {
    return std::string(kernel.compile(one_warp, none).bytes());
  }

  /// The launches of their own code, and those of the fallback.
  [[nodiscard]] std::pair<int, int> launches() const {
    return {put.statistics().specialized, put.statistics().fallbacks};
  }
};

}  // namespace

TEST_CASE_METHOD(serving, "a kernel_template gives what specialize does, and finds it again") {
  jit::set_cache_options({.enabled = false});
  const jit::kernel_template pair = program.kernel_template("pair");
  const std::vector<jit::template_argument> list{jit::type_named("short"), 5};
  const std::string of_short = bytes_of(pair(jit::type_named(" short\r\n"), 5));
  const std::string of_char = bytes_of(pair(jit::type<char>, 5));
  CHECK((of_short != of_char));
  CHECK((bytes_of(program.specialize("pair", list)) == of_short));
  CHECK((bytes_of(pair(jit::type<char>, true)) != of_char));

  const std::uint64_t before = builds();
  CHECK((bytes_of(pair(list)) == of_short));
  CHECK((bytes_of(pair(jit::type<char>, 5)) == of_char));
  CHECK(builds() == before);
  CHECK(pair.statistics().shapes == 3);
  CHECK(pair.statistics().capacity == 1024);
}

TEST_CASE_METHOD(serving, "a kernel_template refuses a bad name and no capacity at once") {
  CHECK_THROWS_WITH(program.kernel_template("put<3>"), says("identifiers joined by ::"));
  CHECK_THROWS_WITH(program.kernel_template("put", 0), says("put", "capacity of at least 1"));
  CHECK_THROWS_WITH(jit::program::from_nvvm_ir("").kernel_template("put"), says("NVVM IR"));
}

TEST_CASE_METHOD(serving, "a kernel_template keeps the headers and the options of its making") {
  const auto write = [&](int step) {
    save(
        path / "put.h",
        "template <int N> struct put { __device__ void operator()(auto, int* x) const { *x = N + " +
            std::to_string(step) + " + MORE; } };");
  };
  const auto set_more = [](const char* macro) {
    jit::set_default_options({.arch = "sm_90", .define_macro = {macro}});
  };
  const jit::program edited("#include <put.h>", {.include_path = {path}});
  write(100);
  set_more("MORE=0");
  const jit::kernel_template early = edited.kernel_template("put");
  const jit::kernel_template unused = edited.kernel_template("put");
  const std::string as_made = bytes_of(edited.specialize("put", 1));
  write(200);
  set_more("MORE=1000");
  jit::set_cache_options({.enabled = false});
  CHECK((bytes_of(edited.kernel_template("put")(1)) != as_made));
  CHECK((bytes_of(early(1)) == as_made));
  fs::remove(path / "put.h");
  CHECK((bytes_of(unused(1)) == as_made));
}

TEST_CASE_METHOD(serving, "a launch runs the fallback until its code is ready, cold and warm") {
  block_the_worker();
  for (const int n : {1, 2, 1}) launch(n);
  CHECK(launches() == std::pair(0, 3));
  CHECK(put.statistics().pending == 2);
  CHECK(model.loaded_libraries.empty());

  blocker.reset();
  put.wait();
  CHECK(put.statistics().pending == 0);
  CHECK(model.loaded_libraries.size() == 2);
  const int loads = model.kernel_lookups;
  for (const int n : {1, 2}) launch(n);
  CHECK(launches() == std::pair(2, 3));
  CHECK(model.kernel_lookups == loads);
  CHECK(model.launches.size() == 6);

  forget_memory();
  put = jit::program(family_source).kernel_template("put").with_fallback(model_kernel<2901, int*>);
  launch(2);
  CHECK(launches() == std::pair(1, 0));
}

TEST_CASE_METHOD(serving, "a later launch takes up the code with no wait, for each architecture") {
  jit::set_default_options({});
  model.architectures = {90, 80};
  put = program.kernel_template("put").with_fallback(model_kernel<2903, int*>);
  for (const int device : {0, 1}) {
    stream = model_driver::stream_on(device);
    CHECK(eventually([&] {
      launch(1);
      return launches().first == device + 1;
    }));
  }
  CHECK(model.loaded_libraries.size() == 2);
}

TEST_CASE_METHOD(serving, "a fallback may be a specialisation, with a fallback of its own") {
  ec::prepare(stream, one_warp, put(1), none);
  const jit::kernel_template other = program.kernel_template("put");
  block_the_worker();
  for (const int n : {1, 2}) ec::launch(stream, one_warp, other.with_fallback(put(n))(3), none);
  ec::launch(stream, one_warp, other.with_fallback(plain(1))(3), none);
  CHECK(other.statistics().fallbacks == 3);
  CHECK(launches() == std::pair(2, 1));
  CHECK(model.launches.size() == 4);  // with the blocker's
}

TEST_CASE_METHOD(serving, "a graph's later run takes up the code by an update") {
  ec::graph step;
  const auto run = [&] {
    step.run(stream, [&](ec::graph::recorder& g) { ec::launch(g, one_warp, put(1), none); });
  };
  block_the_worker();
  run();
  run();
  CHECK(launches() == std::pair(0, 2));
  blocker.reset();
  put.wait();
  run();
  run();
  CHECK(launches() == std::pair(2, 2));
  CHECK(step.statistics().builds == 1);
  CHECK(step.statistics().updated_nodes == 1);
}

TEST_CASE_METHOD(serving, "what would keep or time the fallback waits for the code") {
  model_graphs::graph own;
  auto* const graph = reinterpret_cast<CUgraph>(&own);
  model.captures[stream] = graph;
  launch(1);
  ec::graph step;
  step.run(stream, [&](ec::graph::recorder& g) { ec::launch(g, one_warp, put(2), none); });
  model.captures.clear();
  ec::add_kernel_node(graph, {}, one_warp, put(3), none);
  CHECK(launches() == std::pair(3, 0));

  ec::prepare(stream, one_warp, put(4), none);
  launch(4);
  CHECK(launches() == std::pair(4, 0));

  model.milliseconds = {{32, 1.F}};
  (void)jit::tune(stream, "direct", std::vector{5, 6}, [&](int n) { launch(n); });
  (void)jit::tune(stream, "recorded", std::vector{7, 8},
                  [&](ec::graph::recorder& g, int n) { ec::launch(g, one_warp, put(n), none); });
  CHECK(launches().second == 0);
}

TEST_CASE_METHOD(serving, "a failed compile is thrown once, by wait or by a launch") {
  jit::set_cache_options({.enabled = false});
  const std::uint64_t before = builds();
  block_the_worker();
  launch(13);
  launch(1);
  blocker.reset();
  SECTION("by wait") {
    CHECK_THROWS_WITH(put.wait(), says("put<13> for a block of 32", "unlucky"));
    CHECK(model.loaded_libraries.size() == 1);
  }
  SECTION("by a launch") {
    REQUIRE(eventually([&] { return put.statistics().pending == 0; }));
    CHECK_THROWS_AS(launch(13), jit::compile_error);
  }
  const std::uint64_t compiled = builds();
  CHECK(compiled > before);
  put.wait();
  for (const int n : {13, 13, 1}) launch(n);
  CHECK(launches() == std::pair(1, 4));
  CHECK(put.statistics().failed == 1);

  // With nothing else to run, each launch must fail.
  for (int twice = 0; twice < 2; ++twice)
    CHECK_THROWS_WITH(ec::launch(stream, one_warp, plain(13), none), says("unlucky"));
  CHECK_THROWS_WITH(plain(13).compile_async(one_warp, none).get(), says("unlucky"));
  CHECK(builds() == compiled);
}

TEST_CASE_METHOD(serving, "code that cannot launch is reported once, and the fallback stays") {
  put = program.kernel_template("stored").with_fallback(model_kernel<2901, int*>);
  for (const int bytes : {100'000, 400'000}) (void)put(bytes).compile_async(one_warp, none);
  put.wait();
  CHECK_THROWS_WITH(launch(400'000), says("400000 bytes", "stored<400000>"));
  for (const int bytes : {100'000, 400'000}) launch(bytes);
  CHECK(launches() == std::pair(1, 1));
  CHECK(put.statistics().failed == 1);
}

TEST_CASE_METHOD(serving, "wait does not wait for the compiles that others asked for first") {
  block_the_worker();
  const jit::kernel_template slow =
      jit::program(endless_source(1)).kernel_template("f").with_fallback(model_kernel<2902>);
  ec::launch(stream, one_warp, slow());
  launch(1);
  auto waited = std::async(std::launch::async, [&] { put.wait(); });
  CHECK(waited.wait_for(std::chrono::seconds(1)) == std::future_status::timeout);
  blocker.reset();
  waited.get();
  CHECK(slow.statistics().pending == 1);
}

TEST_CASE_METHOD(serving, "a forked child may compile the shapes that were pending") {
  block_the_worker();
  launch(1);
  launch(2);
  blocker.reset();
  const pid_t child = fork();
  if (child == 0) {
    const jit::template_statistics counts = put.statistics();
    _exit(counts.pending == 0 && counts.failed == 0 && !bytes_of(put(2)).empty() ? 0 : 1);
  }
  int status = -1;
  CHECK((waitpid(child, &status, 0) == child && status == 0));
  put.wait();
  CHECK(model.loaded_libraries.size() == 2);
}

TEST_CASE_METHOD(serving, "a shape that no launch could have is refused, fallback or not") {
  const auto too_wide = ec::grid_dims(1) & ec::block_dims(2000);
  for (int twice = 0; twice < 2; ++twice)
    CHECK_THROWS_AS(ec::launch(stream, too_wide, put(1), none), ec::launch_error);
  ec::launch(stream, ec::grid_dims(0) & ec::block_dims(32), put(1), none);
  CHECK(put.statistics().shapes == 0);
}

TEST_CASE_METHOD(serving, "wait also takes up what compile_async has begun") {
  (void)plain(1).compile_async(one_warp, none);
  plain.wait();
  CHECK(model.loaded_libraries.size() == 1);
  launch(1);
  CHECK(launches() == std::pair(1, 0));
}

TEST_CASE_METHOD(serving, "a kernel_template drops the shapes that were used longest ago") {
  jit::set_cache_options({.enabled = false});
  plain = program.kernel_template("put", 2);
  const auto compiles = [&](int n, int threads = 32) {
    const std::uint64_t before = builds();
    ec::launch(stream, ec::grid_dims(1) & ec::block_dims(threads), plain(n), none);
    CHECK(plain.statistics().shapes <= 2);
    return builds() > before;
  };
  const jit::specialization held = plain(9);
  CHECK((compiles(1) && compiles(2) && !compiles(1) && compiles(3) && !compiles(1)));
  // Each block is a shape.
  CHECK((compiles(1, 64) && !compiles(1) && compiles(3)));
  ec::launch(stream, one_warp, held, none);
  CHECK(plain.statistics().specialized == 9);
}

TEST_CASE_METHOD(serving, "10,000 shapes leave memory flat, and their compiles are given up") {
  model.recording = false;
  put = program.kernel_template("put", 50).with_fallback(model_kernel<2901, int*>);
  block_the_worker();
  std::size_t heap = 0;
  for (int n = 100; n < 10'100; ++n) {
    if (n == 1100) heap = mallinfo2().uordblks;
    launch(n);
  }
  CHECK(mallinfo2().uordblks < heap + 100'000);
  CHECK(put.statistics().pending == 50);
  CHECK(put.statistics().failed == 0);

  // Were the last 50 still wanted, this would wait for them.
  put = plain.with_fallback(model_kernel<2901, int*>);
  const std::uint64_t before = builds();
  launch(1);
  blocker.reset();
  put.wait();
  CHECK(builds() <= before + 1);
}

TEST_CASE_METHOD(serving, "threads that serve the same shapes compile each once") {
  jit::set_workers(2);
  const std::uint64_t before = builds();
  constexpr int shapes = 6;
  std::vector<std::future<void>> threads(8);
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (int round = 0; round < 3; ++round) {
        for (int n = 0; n < shapes; ++n) launch(n);
        if (round == 1) put.wait();
      }
    });
  }
  for (auto& thread : threads) thread.get();
  CHECK(builds() == before + shapes);
  CHECK(launches().first >= 8 * shapes);
  CHECK(launches().first + launches().second == 8 * 3 * shapes);
  CHECK(model.launches.size() == threads.size() * 3 * shapes);
}

TEST_CASE_METHOD(serving, "threads may drop each other's shapes while those compile") {
  jit::set_workers(2);
  put = program.kernel_template("put", 3).with_fallback(model_kernel<2901, int*>);
  std::vector<std::future<void>> threads(4);
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (int turn = 0; turn < 200; ++turn) launch(turn % 5);
      put.wait();
    });
  }
  for (auto& thread : threads) thread.get();
  CHECK(model.launches.size() == 800);
  CHECK(put.statistics().failed == 0);
}
