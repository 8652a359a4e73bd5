#include "support/allocations.hpp"
#include "support/jit.hpp"
#include "support/model_driver.hpp"

TEST_CASE_METHOD(fresh_cache, "a warm launch of a run-time kernel allocates nothing") {
  model_driver model;
  model.recording = false;
  model.parameter_sizes = {4};
  const jit::program program(R"(
    __global__ void plain(int) {}
    struct functor { __device__ void operator()(auto...) const {} };
    template <class, int> struct family : functor {};)");
  const auto plain = program.kernel("plain");
  const auto functor = program.specialize("functor");
  const jit::kernel_template family = program.kernel_template("family").with_fallback(plain);
  ec::prepare(nullptr, ec::cover(1) & ec::block_dims(64), family(jit::type<float>, 3), 1);
  jit::arguments list;
  const auto launch = [&](int n) {
    list.clear();
    list.push_back(n);
    ec::launch(nullptr, ec::cover(n) & ec::block_dims(64), plain, list);
    list.set(0, n + 1);
    ec::launch(nullptr, ec::cover(n) & ec::block_dims(64), functor, list);
    ec::launch(nullptr, ec::cover(n) & ec::block_dims(64), plain, n);
    ec::launch(nullptr, ec::cover(n) & ec::block_dims(64), functor, jit::local("f4", {n}));
    ec::launch(nullptr, ec::cover(n) & ec::block_dims(64), family(jit::type<float>, 3), n);
  };
  launch(1);
  const std::size_t when_warm = allocations();
  for (int n = 1; n < 100; ++n) launch(n);
  const std::size_t at_end = allocations();
  CHECK(at_end == when_warm);
}
