// The wording of each refusal, from a kernel's attributes and a device's limits.
#include <catch2/generators/catch_generators.hpp>

#include "support/model_driver.hpp"
#include "support/test.hpp"

namespace {

template <int Id, class Config>
void launch(const Config& config) {
  ec::launch(nullptr, config, model_kernel<100 + Id>);
}

constexpr auto one = ec::grid_dims<1>();

}  // namespace

TEST_CASE("a shape that no GPU takes is refused with its limit") {
  model_driver model;
  if (GENERATE(false, true)) launch<0>(one & ec::cluster_dims(8) & ec::block_dims(1024));  // warm
  model.launches.clear();
  CHECK_THROWS_WITH(launch<0>(one & ec::block_dims(1500)),
                    says("cannot launch blur", "1500", "1024"));
  CHECK_THROWS_WITH(launch<0>(one & ec::block_dims(0)), says("block's x extent is 0", "1 to 1024"));
  CHECK_THROWS_WITH(launch<0>(ec::cover(9) & ec::block_dims(0)), says("block's x extent is 0"));
  CHECK_THROWS_WITH(launch<0>(one & ec::block_dims(64, 32)), says("64x32x1", "2048", "1024"));
  CHECK_THROWS_WITH(launch<0>(one & ec::block_dims(1, 1, 65)), says("z extent is 65", "64"));
  CHECK_THROWS_WITH(launch<0>(one & ec::cluster_dims(0) & ec::block_dims(1)),
                    says("cluster", "is 0"));
  CHECK_THROWS_WITH(launch<0>(ec::grid_dims(1, 65536) & ec::block_dims(1)), says("65536", "65535"));
  CHECK_THROWS_WITH(launch<0>(ec::grid_dims(INT_MAX) & ec::cluster_dims(4) & ec::block_dims(1)),
                    says("8589934588", "2147483647"));
  CHECK_THROWS_AS(launch<0>(one & ec::block_dims(0)), ec::launch_error);
  CHECK(model.launches.empty());

  launch<0>(ec::grid_dims(1, 65535) & ec::block_dims(1));
  launch<0>(ec::grid_dims(65536) & ec::block_dims(1));
  CHECK(model.launches.size() == 2);
}

TEST_CASE("too many threads are put down to registers or to launch bounds") {
  model_driver model;
  model.kernel[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 512;
  CHECK_THROWS_WITH(launch<1>(one & ec::block_dims(513)),
                    says("513", "launch bounds", "at most 512"));
  model.kernel[CU_FUNC_ATTRIBUTE_NUM_REGS] = 128;
  CHECK_THROWS_WITH(launch<1>(one & ec::block_dims(1024)),
                    "cannot launch blur: 1024 threads per block need 131072 registers (128 each), "
                    "but Model GPU 0 has 65536 per block. Use at most 512 threads, or make the "
                    "block static so the compiler can budget for it.");
}

TEST_CASE("shared memory is refused one byte past the device's maximum") {
  model_driver model;
  model.kernel[CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = 16;
  const auto with = [](std::size_t bytes) {
    launch<2>(ec::make_config(one & ec::block_dims<1>(), {.shared_bytes = bytes}));
  };
  with(49152);
  with(model_driver::most_shared - 16);
  CHECK_THROWS_WITH(with(model_driver::most_shared - 15),
                    says("232433", "16 static", "232448", "232432"));
  CHECK_THROWS_WITH(with((1ULL << 32) + 8), says("4294967304"));
  const auto huge = ec::local<double>(1U << 31, 1U << 31, 1U << 31);
  CHECK_THROWS_WITH(ec::launch(nullptr, one & ec::block_dims<1>(),
                               model_kernel<102, std::remove_const_t<decltype(huge)>>, huge),
                    says("at least 18446744073709551615 bytes"));
  CHECK(model.launches.size() == 2);
}

TEST_CASE("a cluster is refused where the device, the code or __cluster_dims__ rule it out") {
  model_driver model;
  const auto of = [](int blocks) { return one & ec::cluster_dims(blocks) & ec::block_dims<32>(); };
  CHECK_THROWS_WITH(launch<3>(of(32)), says("32 blocks", "at most 16"));

  model.kernel[CU_FUNC_ATTRIBUTE_PTX_VERSION] = 80;
  launch<4>(one & ec::block_dims<32>());
  CHECK_THROWS_WITH(launch<4>(of(2)), says("built for sm_80", "Add sm_90"));
  model.architectures = {80, 80};
  CHECK_THROWS_WITH(launch<5>(of(2)), says("needs sm_90", "Model GPU 0 is sm_80"));

  model.architectures = {90, 90};
  model.kernel[CU_FUNC_ATTRIBUTE_PTX_VERSION] = 90;
  model.kernel[CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET] = 1;
  model.kernel[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH] = 4;
  model.kernel[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT] = 1;
  model.kernel[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH] = 1;
  CHECK_THROWS_WITH(launch<6>(of(2)), says("2x1x1", "__cluster_dims__ are 4x1x1"));
  CHECK_THROWS_WITH(launch<6>(ec::grid_dims(6) & ec::block_dims<32>()),
                    says("6x1x1", "no multiple"));
}

TEST_CASE("a cooperative grid is counted in blocks against resident blocks") {
  const model_driver model;
  const auto cooperative = [](auto h) {
    launch<7>(ec::make_config(h & ec::block_dims<1024>(), {.cooperative = true}));
  };
  cooperative(ec::grid_dims(264));
  CHECK_THROWS_WITH(cooperative(ec::grid_dims(265)),
                    says("265 blocks", "holds 264", "fill_device"));
  CHECK_THROWS_WITH(cooperative(ec::grid_dims(67) & ec::cluster_dims<4>()),
                    says("268 blocks", "holds 120"));
}

TEST_CASE("a refusal with no known cause keeps the driver's error") {
  model_driver model;
  model.launch_status = CUDA_ERROR_INVALID_VALUE;
  try {
    launch<8>(one & ec::block_dims<32>());
    FAIL("nothing was thrown");
  } catch (const ec::launch_error& error) {
    CHECK_THAT(error.what(), says("cannot launch blur: the driver answered", "invalid argument"));
    CHECK(error.code() == CUDA_ERROR_INVALID_VALUE);
  }
}

TEST_CASE("a fault of earlier work is not a refusal of this launch, cold or warm") {
  model_driver model;
  const bool warm = GENERATE(false, true);
  if (warm) launch<11>(one & ec::block_dims<32>());
  model.load_status = model.launch_status = CUDA_ERROR_ILLEGAL_ADDRESS;
  try {
    launch<11>(one & ec::block_dims<32>());
    FAIL("nothing was thrown");
  } catch (const ec::cuda_error& error) {
    CHECK(dynamic_cast<const ec::launch_error*>(&error) == nullptr);
    CHECK(std::string_view(error.what()).starts_with("earlier work on the device failed"));
    CHECK(error.code() == CUDA_ERROR_ILLEGAL_ADDRESS);
  }
}

TEST_CASE("a kernel with no code for the GPU says so") {
  model_driver model;
  model.load_status = CUDA_ERROR_NO_BINARY_FOR_GPU;
  CHECK_THROWS_WITH(launch<9>(one & ec::block_dims<32>()),
                    says("no code for Model GPU 0", "sm_90"));
}

TEST_CASE("a machine with no driver or no device says which") {
  if (common::gpu_generation() != 0) SKIP("there is a GPU");
  int version = 0;
  ec::check(cudaDriverGetVersion(&version));
  CHECK_THROWS_WITH(launch<10>(one & ec::block_dims<32>()),
                    says(version == 0 ? "no CUDA driver" : "no CUDA device"));
}
