// A program of its own, since it replaces operator new.
#include "support/allocations.hpp"
#include "support/model_driver.hpp"
#include "support/test.hpp"

TEST_CASE("a warm launch with accessors and options allocates nothing") {
  model_driver model;
  model.recording = false;
  const auto launch = [](int n) {
    const CUlaunchAttribute ignored{};
    const auto h = ec::cover(n) & ec::cluster_dims<2>() & ec::block_dims<64>();
    ec::launch(nullptr, ec::make_config(h, {.attributes = {ignored}, .priority = 1}),
               model_kernel<0, int, ec::local_accessor<char, ec::dynamic>>, n,
               ec::local<char>(100'000));
  };
  const std::size_t at_start = allocations();
  launch(1);
  const std::size_t when_warm = allocations();
  for (int n = 1; n < 100; ++n) launch(n);
  const std::size_t at_end = allocations();
  CHECK(when_warm > at_start);
  CHECK(at_end == when_warm);
}
