// What reaches the driver, seen through a model of it.
#include <thread>

#include "support/model_driver.hpp"
#include "support/test.hpp"

namespace {

constexpr auto small = ec::grid_dims<2>() & ec::block_dims<32>();

CUlaunchAttribute raw(CUlaunchAttributeID id) { return {.id = id, .pad = {}, .value = {}}; }

}  // namespace

TEST_CASE("the shape and each option reach the driver's launch structure") {
  model_driver model;
  CUlaunchAttribute domain = raw(CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN);
  domain.value.memSyncDomain = CU_LAUNCH_MEM_SYNC_DOMAIN_REMOTE;
  const auto h = ec::grid_dims(2, 3, 1) & ec::cluster_dims(2, 1, 2) & ec::block_dims(8, 4, 2);
  const auto config = ec::make_config(h, {.attributes = {domain},
                                          .cooperative = true,
                                          .priority = -2,
                                          .programmatic_dependency = true,
                                          .shared_bytes = 100,
                                          .shared_carveout = 75});
  ec::launch(model_driver::stream_on(1), config, model_kernel<1>);

  const auto& launch = model.launches.at(0);
  const CUlaunchConfig& c = launch.config;
  CHECK((c.gridDimX == 4 && c.gridDimY == 3 && c.gridDimZ == 2));
  CHECK((c.blockDimX == 8 && c.blockDimY == 4 && c.blockDimZ == 2));
  CHECK(c.sharedMemBytes == 100);
  CHECK(c.hStream == model_driver::stream_on(1));
  REQUIRE(launch.attributes.size() == 6);
  const auto cluster = launch.find(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)->clusterDim;
  CHECK((cluster.x == 2 && cluster.y == 1 && cluster.z == 2));
  CHECK(launch.find(CU_LAUNCH_ATTRIBUTE_COOPERATIVE)->cooperative == 1);
  CHECK(launch.find(CU_LAUNCH_ATTRIBUTE_PRIORITY)->priority == -2);
  CHECK(launch.find(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
            ->programmaticStreamSerializationAllowed == 1);
  CHECK(launch.find(CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)->sharedMemCarveout == 75);
  CHECK(launch.find(CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN)->memSyncDomain ==
        CU_LAUNCH_MEM_SYNC_DOMAIN_REMOTE);

  ec::launch(nullptr, ec::make_config(small, {.cooperative = false}), model_kernel<1>);
  CHECK(model.launches.back().attributes.empty());
  CHECK(model.launches.back().config.hStream == CU_STREAM_LEGACY);
}

TEST_CASE("an empty grid launches nothing, judged per axis") {
  model_driver model;
  ec::launch(nullptr, ec::block_dims<32>() & ec::cover(0), model_kernel<4>);
  ec::launch(nullptr, ec::block_dims<32>() & ec::grid_dims(7, 0, 7), model_kernel<4>);
  CHECK(model.launches.empty());
  CHECK(model.other_calls == 0);
  // The product of these is 0 in 32 bits.
  ec::launch(nullptr, ec::block_dims<32>() & ec::grid_dims(1 << 17, 1 << 15), model_kernel<4>);
  CHECK(model.launches.size() == 1);
}

TEST_CASE("options that clash or are out of range are refused by name") {
  const model_driver model;
  const auto with = [](const ec::launch_options& options) {
    ec::launch(nullptr, ec::make_config(small, options), model_kernel<5>);
  };
  const auto priority = raw(CU_LAUNCH_ATTRIBUTE_PRIORITY);
  CHECK_THROWS_WITH(with({.attributes = {priority}, .priority = 1}),
                    says("attributes[0]", "priority"));
  CHECK_THROWS_WITH(with({.attributes = {priority, priority}}),
                    says("attributes[0]", "attributes[1]"));
  CHECK_THROWS_WITH(with({.attributes = {raw(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)}}),
                    says("cluster_dims"));
  CHECK_THROWS_WITH(with({.attributes = {raw(CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION)}}),
                    says("attributes[0]", "choose the cluster's size"));
  CHECK_THROWS_WITH(with({.shared_carveout = 101}), says("shared_carveout is 101", "0 to 100"));
  CHECK_THROWS_WITH(with({.attributes = std::vector(9, priority)}), says("more than 8"));
  CHECK(model.launches.empty());
}

TEST_CASE("a programmatic dependency on code below sm_90 is an ordinary launch") {
  model_driver model;
  model.kernel[CU_FUNC_ATTRIBUTE_PTX_VERSION] = 80;
  for (int launch = 0; launch < 2; ++launch) {
    ec::launch(nullptr, ec::make_config(small, {.programmatic_dependency = true}), model_kernel<6>);
    CHECK(model.launches.back().attributes.empty());
  }
}

TEST_CASE("a function is kept for its own context, and only while that lives") {
  model_driver model;
  const auto lookups_for = [&](int device) {
    model.function_lookups = 0;
    ec::launch(model_driver::stream_on(device), small, model_kernel<40>);
    CHECK(model.launches.back().by_function == (device == 0));
    return model.function_lookups;
  };
  CHECK(lookups_for(0) > 0);
  CHECK(lookups_for(0) == 0);
  CHECK(lookups_for(1) == 0);
  ++model.resets;
  CHECK(lookups_for(0) == 1);
  CHECK(lookups_for(0) == 0);
}

TEST_CASE("each of many short-lived contexts gets its own function, and the first stays warm") {
  model_driver model;
  const auto lookups_in = [&](int life) {
    model.resets = life;
    model.function_lookups = 0;
    ec::launch(nullptr, small, model_kernel<41>);
    return model.function_lookups;
  };
  model.recording = false;
  lookups_in(0);
  int lookups = 0;
  for (int life = 1; life <= 7000; ++life) lookups += lookups_in(life) + lookups_in(life);
  CHECK(lookups == 7000);
  CHECK(lookups_in(0) == 1);
  CHECK(lookups_in(0) == 0);
}

TEST_CASE("a kernel with __block_size__ runs the hierarchy's blocks, cold and warm") {
  model_driver model;
  model.kernel[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH] = 2;
  model.kernel[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT] = 1;
  model.kernel[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH] = 1;
  const auto driver_grid = [&](auto levels) {
    ec::launch(nullptr, levels & ec::block_dims(64), model_kernel<42>);
    return model.launches.back().config.gridDimX;
  };
  CHECK(driver_grid(ec::grid_dims(8)) == 8);  // a cluster that the program set on the function
  model.grid_counts_clusters = true;
  for (int warm = 0; warm < 2; ++warm) {
    CHECK(driver_grid(ec::grid_dims(8)) == 4);
    CHECK(driver_grid(ec::grid_dims(4) & ec::cluster_dims<2>()) == 4);
    CHECK_THROWS_WITH(driver_grid(ec::grid_dims(3)), says("3x1x1", "no multiple", "2x1x1"));
    CHECK_THROWS_WITH(ec::launch(nullptr, ec::grid_dims(2) & ec::block_dims(1), model_kernel<42>),
                      says("1x1x1", "__block_size__"));
  }
}

TEST_CASE("a warm launch asks the driver only which context it is in") {
  model_driver model;
  const auto launch = [](int device, int bytes) {
    const auto h = small & ec::cluster_dims(16);
    ec::launch(model_driver::stream_on(device), ec::make_config(h, {.shared_bytes = bytes}),
               model_kernel<7>);
  };
  launch(0, 100'000);
  launch(1, 100'000);
  model.other_calls = 0;
  launch(0, 100'000);
  launch(1, 50);
  CHECK(model.other_calls == 0);
  CHECK(model.launches.size() == 4);
}

TEST_CASE("the shared limit only rises, is set only then, and is kept for each device") {
  model_driver model;
  const auto launch = [](int device, std::size_t bytes) {
    ec::launch(model_driver::stream_on(device), ec::make_config(small, {.shared_bytes = bytes}),
               model_kernel<8>);
  };
  for (const std::size_t bytes : {49152U, 60'000U, 100U, 55'000U, 90'000U, 60'000U})
    launch(0, bytes);
  launch(1, 70'000);
  CHECK(model.shared_limits[0] == std::vector{60'000, 90'000});
  CHECK(model.shared_limits[1] == std::vector{70'000});
  CHECK(model_driver::current_context == model_driver::context_of(0));

  model.shared_limits[0].push_back(10);  // as if the program had lowered it
  launch(0, 90'000);
  CHECK(model.launches.size() == 8);
}

TEST_CASE("threads with no context launch mixed shared sizes on two devices") {
  model_driver model;
  {
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (int id = 0; id < 8; ++id) {
      threads.emplace_back([id] {
        CUstream stream = id < 2 ? nullptr : model_driver::stream_on(id % 2);
        for (int i = 0; i < 500; ++i) {
          const int bytes = (i * 7919 + id * 104729) % 200'000;
          ec::launch(stream, ec::make_config(small, {.shared_bytes = bytes}), model_kernel<9>);
        }
      });
    }
  }
  CHECK(model.launches.size() == 4000);
  CHECK(std::ranges::is_sorted(model.shared_limits[0]));
  CHECK(std::ranges::is_sorted(model.shared_limits[1]));
}
