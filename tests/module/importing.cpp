// With including.cpp: one program in which an importing and an including file share types and
// state.
#include "support/model_driver.hpp"
#include "support/test.hpp"

using shape = decltype(ec::grid_dims(1) & ec::block_dims<32>());

int version_of_includer();
shape widened_by_includer(shape h, int blocks);
void launched_by_includer(const ec::kernel_config<shape>& config, void (*kernel)());

TEST_CASE("an importer, an includer and CMake agree on the version") {
  const int version = ec::library_version;
  CHECK(version == version_of_includer());
  CHECK(std::to_string(version / 10000) + '.' + std::to_string(version / 100 % 100) + '.' +
            std::to_string(version % 100) ==
        PROJECT_VERSION);
}

TEST_CASE("an importing and an including file share types, errors and state") {
  model_driver model;
  const shape h = widened_by_includer(ec::grid_dims(2) & ec::block_dims<32>(), 3);
  CHECK(h.count() == 160);
  CHECK_THROWS_AS(widened_by_includer(h, -9), ec::error);

  const auto config = ec::make_config(h, {.shared_bytes = 80'000});
  for (const int device : {0, 1})
    ec::prepare(model_driver::stream_on(device), config, model_kernel<200>);
  model.other_calls = 0;
  launched_by_includer(config, model_kernel<200>);
  CHECK(model.launches.size() == 1);
  CHECK(model.other_calls == 0);
}
