// kernel_async and compile_async.
#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "support/model_driver.hpp"
// This one imports.
#include "support/jit.hpp"

namespace {

constexpr auto two_kinds = R"(
  template <int N> __global__ void k(int* x) { static_assert(N != 13, "unlucky"); *x = N; }
  struct f { __device__ void operator()(auto, int* x) const { *x = 1; } };)";

struct in_background : fresh_cache {
  jit::program program{two_kinds};
  std::uint64_t before = builds();
  int* none = nullptr;

  in_background() { jit::set_workers(2); }
};

}  // namespace

TEST_CASE_METHOD(in_background, "a future gives the code that the program would have compiled") {
  jit::set_cache_options({.enabled = false});
  for (const jit::program_options& options : {jit::program_options{},
                                              {.link_time_optimization = true},
                                              {.relocatable_device_code = true}}) {
    const auto functor = [&] { return jit::program(two_kinds, options).specialize("f"); };
    const auto future = functor().compile_async(ec::block_dims(32), none);
    const jit::object_code here = functor().compile(ec::block_dims(32), none);
    CHECK((future.get().bytes() == here.bytes()));
  }
}

TEST_CASE_METHOD(in_background, "futures launch, and a dropped one still fills the cache") {
  model_driver model;
  model.parameter_sizes = {8};
  const auto one = ec::grid_dims(1) & ec::block_dims(32);
  const auto typed = jit::program(two_kinds).kernel_async<void(int*)>("k<1>");
  const auto untyped = program.kernel_async("k<2>");
  program.kernel_async("k<3>");
  ec::launch(nullptr, one, typed.get(), nullptr);
  ec::launch(nullptr, one, untyped.get(), none);
  CHECK(model.launches.size() == 2);
  while (builds() < before + 3) std::this_thread::yield();
  (void)program.kernel("k<3>");
  CHECK(builds() == before + 3);
}

TEST_CASE_METHOD(in_background, "equal jobs compile once, from several threads and when refused") {
  std::vector<std::future<void>> threads(3);
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      const auto functor = jit::program(two_kinds).specialize("f");
      const auto shape = functor.compile_async(ec::block_dims(8), none);
      const auto refused = program.kernel_async("k<13>");
      program.kernel_async("k<1>").get();
      functor.compile(ec::block_dims(8), none);
      shape.get();
      refused.get();
    });
  }
  for (auto& thread : threads) CHECK_THROWS_WITH(thread.get(), says("the kernel k<13>", "unlucky"));
  CHECK(builds() == before + 3);
  CHECK_THROWS_WITH(program.kernel("k<13>"), says("unlucky"));
  CHECK(builds() == before + 3);
}

TEST_CASE_METHOD(in_background, "every error comes through the future") {
  const auto bad_name = program.kernel_async("k<1>; int x");
  const auto bad_signature = program.kernel_async<void(float)>("k<1>");
  const auto bad_shape = program.specialize("f").compile_async(ec::block_dims(2000), none);
  const auto bad_target = jit::program(two_kinds, {.arch = "sm_20"}).kernel_async("k<1>");
  CHECK_THROWS_WITH(bad_name.get(), says("is not the name of a kernel"));
  CHECK_THROWS_AS(bad_signature.get(), jit::compile_error);
  CHECK_THROWS_AS(bad_shape.get(), ec::launch_error);
  CHECK_THROWS_WITH(bad_target.get(), says("sm_20"));
}

TEST_CASE_METHOD(in_background,
                 "a pending compile has the options, headers, folder and cache of its call") {
  jit::set_workers(1);
  const fs::path usual = fs::current_path();
  save(path / "here/include/value.h", "static_assert(OPTION == 1 && ADDED == 1);");
  save(path / "here/beside.h", "");
  fs::current_path(path / "here");
  jit::set_default_options({.arch = "sm_90", .define_macro = {"OPTION=1"}});
  jit::program strict(
      std::string("#include <added.h>\n#include <value.h>\n#include \"beside.h\"\n") + two_kinds,
      {.include_path = {"include"}});
  strict.add_header("added.h", "#define ADDED 1");
  std::vector<std::shared_future<jit::kernel<>>> futures;
  for (const char* name : {"k<1>", "k<2>", "k<3>", "k<4>"})
    futures.push_back(strict.kernel_async(name));
  fs::current_path(usual);
  jit::set_default_options({.arch = "sm_90", .define_macro = {"OPTION=2"}});
  strict.add_header("added.h", "#define ADDED 2");
  jit::set_cache_options({.directory = path / "later"});
  for (const auto& future : futures) CHECK_NOTHROW(future.get());
  CHECK(!fs::exists(path / "later"));
}

TEST_CASE_METHOD(in_background, "a forked child is told that a pending compile is its parent's") {
  jit::set_workers(1);
  std::vector<std::shared_future<jit::kernel<>>> futures;
  futures.reserve(8);
  for (int n = 0; n < 8; ++n)
    futures.push_back(program.kernel_async("k<" + std::to_string(n) + '>'));
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    try {
      futures.back().get();
    } catch (const ec::error& failure) {
      const bool has_own = !ptx_of("__global__ void k() {}", {.restrict = true}).empty();
      _exit(has_own && says("before a fork").match(failure.what()) ? 7 : 1);
    }
    _exit(2);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK((WIFEXITED(status) && WEXITSTATUS(status) == 7));
  for (const auto& future : futures) CHECK_NOTHROW(future.get());
}
