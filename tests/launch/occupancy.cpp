// What fits a device, and what a kernel is made of, from a model of the driver.
#include "support/model_driver.hpp"
#include "support/test.hpp"

namespace {

constexpr auto block = ec::block_dims<32>();

}  // namespace

TEST_CASE("prepare opts in without launching, and occupancy knows clusters") {
  const model_driver model;
  CUstream stream = model_driver::stream_on(1);
  ec::prepare(
      stream,
      ec::make_config(ec::block_dims<32>() & ec::cluster_dims<16>(), {.shared_bytes = 99'000}),
      model_kernel<10>);
  CHECK(model.shared_limits[1] == std::vector{99'000});
  CHECK((model.large_clusters[1] && !model.large_clusters[0]));

  const auto plain = ec::occupancy(stream, ec::block_dims<512>(), model_kernel<10>);
  CHECK(ec::to_string(plain) == "528 resident blocks, 4 per multiprocessor, limited by threads");
  const auto clustered = ec::block_dims<512>() & ec::cluster_dims<4>();
  CHECK(ec::occupancy(stream, clustered, model_kernel<10>).limited_by ==
        ec::occupancy_limit::clusters);
  CHECK(ec::fill_device(stream, clustered, model_kernel<10>) == (clustered & ec::grid_dims(30)));
  CHECK(model.launches.empty());
}

TEST_CASE("a launch's carve-out limits the blocks, typed or raw") {
  const model_driver model;
  const auto blocks = [](std::size_t bytes, int percent) {
    CUlaunchAttribute raw{CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, {}, {}};
    raw.value.sharedMemCarveout = static_cast<unsigned>(percent);
    const auto with = [](const ec::launch_options& options) {
      return ec::occupancy(nullptr, ec::make_config(block, options), model_kernel<300>);
    };
    const ec::occupancy_report typed = with({.shared_bytes = bytes, .shared_carveout = percent});
    CHECK(with({.attributes = {raw}, .shared_bytes = bytes}).resident_blocks ==
          typed.resident_blocks);
    CHECK((typed.limited_by == ec::occupancy_limit::shared_memory) == (bytes != 0));
    return typed.blocks_per_multiprocessor;
  };
  CHECK(blocks(16384, 0) == 1);
  CHECK(blocks(16384, 25) == 3);
  CHECK(blocks(16384, 100) == 13);
  CHECK(blocks(0, 0) == 32);
}

TEST_CASE("a cooperative grid that a carve-out has no room for is refused, cold and warm") {
  const model_driver model;
  const auto launch = [](int blocks) {
    ec::launch(nullptr,
               ec::make_config(block & ec::grid_dims(blocks),
                               {.cooperative = true, .shared_bytes = 16384, .shared_carveout = 0}),
               model_kernel<301>);
  };
  for (int warm = 0; warm < 2; ++warm) {
    CHECK_THROWS_WITH(launch(133), says("133 blocks", "holds 132"));
    launch(132);
  }
  CHECK(model.launches.size() == 2);
}

TEST_CASE("a green context's stream is filled with its own multiprocessors") {
  model_driver model;
  model.second_context_multiprocessors = 16;
  const auto filled = [](int context) {
    return ec::fill_device(model_driver::stream_on(context), ec::block_dims<256>(),
                           model_kernel<302>)
        .count(ec::block);
  };
  CHECK(filled(0) == 132ULL * 8);
  CHECK(filled(1) == 16ULL * 8);
}

TEST_CASE("fewer blocks than the other resources allow are put down to barriers") {
  model_driver model;
  CHECK(ec::occupancy(nullptr, block, model_kernel<303>).limited_by == ec::occupancy_limit::blocks);
  model.most_blocks = 4;
  CHECK_THAT(ec::to_string(ec::occupancy(nullptr, block, model_kernel<303>)),
             says("4 per multiprocessor, limited by barriers"));
}

TEST_CASE("inspect describes a kernel, even one that the block is too large for") {
  model_driver model;
  model.kernel[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 512;
  model.kernel[CU_FUNC_ATTRIBUTE_NUM_REGS] = 128;
  model.kernel[CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = 24;
  model.kernel[CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = 400;
  CHECK(ec::to_string(ec::inspect(nullptr, ec::block_dims(1024), model_kernel<304>)) ==
        "128 registers, 24 bytes of local memory, 400 bytes of static shared memory, at most 512 "
        "threads");
  CHECK(model.launches.empty());
}
