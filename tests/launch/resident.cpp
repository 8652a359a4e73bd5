// `cover(...).resident()` on the model of a driver.
#include <array>
#include <cstring>

#include "support/model_graphs.hpp"
#include "support/test.hpp"

namespace {

using extents = std::array<unsigned, 3>;
constexpr unsigned multiprocessors = model_driver::multiprocessors;

struct with_model {
  model_graphs model;

  extents grid_of(const auto& config, CUstream stream = nullptr) {
    ec::launch(stream, config, model_kernel<720>);
    const CUlaunchConfig& last = model.launches.back().config;
    return {last.gridDimX, last.gridDimY, last.gridDimZ};
  }
};

}  // namespace

TEST_CASE_METHOD(with_model, "a resident cover is cut to the blocks that run at once") {
  model.second_context_multiprocessors = 16;
  const auto block = ec::block_dims<256>();
  constexpr unsigned most = 8 * multiprocessors;
  CHECK(grid_of(block & ec::cover(1000).resident()) == extents{4, 1, 1});
  CHECK(grid_of(block & ec::cover(1 << 30).per_thread(4).resident()) == extents{most, 1, 1});
  CHECK(grid_of(ec::cover(1 << 30).resident().per(ec::warp) & block) == extents{most, 1, 1});
  CHECK(grid_of(block & ec::cover(1 << 30).per_block(9).resident()) == extents{most, 1, 1});
  CHECK(grid_of(ec::block_dims(1024) & ec::cover(1 << 30).resident())[0] == 2 * multiprocessors);
  CHECK(grid_of(block & ec::cover(25'600, 7, 1000).resident()) == extents{100, 7, 1});
  CHECK(grid_of(block & ec::cover(1 << 30).resident(), model_driver::stream_on(1))[0] == 8 * 16);

  const auto clusters = block & ec::cluster_dims<4>();
  CHECK(grid_of(clusters & ec::cover(1 << 30).resident())[0] ==
        ec::fill_device(nullptr, clusters, model_kernel<720>).count(ec::block));
  const auto whole = ec::make_config(block & ec::cover(1 << 30).resident(), {.cooperative = true});
  ec::prepare(nullptr, whole, model_kernel<720>);
  CHECK(grid_of(whole)[0] == most);
}

TEST_CASE_METHOD(with_model, "a kernel gets the cut grid, and the driver is asked for it once") {
  using shape = decltype(ec::grid_dims(1) & ec::block_dims<512>());
  model.parameter_sizes = {sizeof(shape)};
  const auto launch = [](const auto& to, int n) {
    ec::launch(to, ec::block_dims<512>() & ec::cover(n).resident(), model_kernel<721, shape>);
  };
  ec::graph step;
  step.run(nullptr, [&](ec::graph::recorder& g) { launch(g, 1 << 30); });
  launch(nullptr, 1 << 29);
  model.most_blocks = 1;
  launch(nullptr, 1 << 28);
  launch(nullptr, 0);
  REQUIRE(model.launches.size() == 3);
  for (const auto& each : model.launches) {
    shape given;
    std::memcpy(static_cast<void*>(&given), each.arguments.at(0).data(), sizeof given);
    CHECK(given.count(ec::block) == std::uint64_t{4} * multiprocessors);
  }
}
